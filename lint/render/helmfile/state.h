#pragma once

#include "lint/render/helmfile/templates.h"

namespace podberth {

// Whether it is all there was to read.
struct HelmfileSources {
  Strings files;
  std::string missingValues;  // as in Input
  std::optional<Gap> gap;     // the first
};

// One release, with what it inherits. Its fields may still be templates.
struct HelmfileRelease {
  Value spec;
  Chunk chunk;    // the part of the file that declares it
  Value written;  // as it lies there; null if a template makes it
};

// One helmfile with its bases, for one environment.
struct HelmfileState {
  std::string file;
  std::string environment;
  Value settings = Value::map();  // its top-level keys
  Value values = Value::map();    // what templates see
  bool lacksValues = false;       // so a template may name others
  bool isEnvironmentDeclared = false;
  HelmfileSources sources;
  std::vector<HelmfileRelease> releases;

  std::string pathOf(const std::string& name) const { return tidy(fs::path(file).parent_path() / name); }
  // `release` may be null. What it reads, or cannot know, is noted in `into`.
  HelmfileTemplate templateOf(std::string_view text, const std::string& from, const Value& release,
                              const Boundary& boundary, HelmfileSources& into) const;
};

// That file, and those that it lists under `helmfiles` at any depth. Throws InputError.
std::vector<HelmfileState> readHelmfile(const std::string& file, const std::string& environment,
                                        const Boundary& boundary);

// The files within the boundary that a path with wildcards stands for.
Strings helmfileMatches(const std::string& pattern, const Boundary& boundary);
// A template as plain YAML, at the offsets of the chunk. Null if that is no YAML.
Value writtenIn(const Chunk& chunk);
// What the template gave, or with a gap in `sources` what is written in the chunk.
Value treeOf(const HelmfileTemplate& done, const Chunk& chunk, HelmfileSources& sources);

}  // namespace podberth
