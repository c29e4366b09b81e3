#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "rules/document/source.h"
#include "rules/document/text.h"

namespace podberth {

// One file, stream, folder that a tool renders, or kind of object in a live cluster.
struct Input {
  enum class Kind : std::uint8_t { File, StandardInput, Chart, Kustomization, Cluster };

  Kind kind = Kind::File;
  std::string path;
  bool found = false;     // met in a folder, so it may well be no manifest
  bool reported = true;   // false for what is read only as context
  Strings resourceFiles;  // of a kustomization and its bases
  Strings otherFiles;     // their patches, generator inputs and kustomization files
  Strings values;         // of a chart, from the policy
  SourcePtr source;       // set once it is read or rendered

  // An object in it, as the list of what was skipped shows it.
  std::string nameOf(const std::string& title) const { return path + " (" + title + ")"; }
  bool isRendered() const { return kind == Kind::Chart || kind == Kind::Kustomization; }
};

enum class SkipReason : std::uint8_t {
  NotKubernetes,
  Template,
  Fragment,
  Excluded,
  Ignored,
  Owned,
  Finished,
  UnusedValues,
  Undecided,
  Withheld,
};

std::string_view describe(SkipReason reason);

// What was left unchecked, by reason.
using Skipped = std::map<SkipReason, Strings>;

}  // namespace podberth
