#pragma once

#include <optional>

#include "lint/io/paths.h"
#include "lint/source/input.h"
#include "rules/document/value.h"

namespace podberth {

std::optional<fs::path> kustomizationFileIn(const fs::path& folder);

// The local files that a kustomization is built from.
struct Kustomization {
  bool isComponent = false;
  bool hasResources = false;  // false for one that only changes what another generates
  bool hasRemotes = false;
  std::optional<InputError> fault;  // of a file that cannot be parsed, so that what it names is not known
  SourceFiles files;                // with those of its bases and components, at any depth; its own folder is the first

  // `edits` are laid over its kustomization file, if it has one.
  static Kustomization read(const fs::path& folder, const Boundary& boundary, const Value& edits = {});
};

}  // namespace podberth
