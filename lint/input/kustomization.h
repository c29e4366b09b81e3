#pragma once

#include <optional>

#include "lint/input/input.h"
#include "lint/io/paths.h"
#include "rules/document/value.h"

namespace podberth {

std::optional<fs::path> kustomizationFileIn(const fs::path& folder);

// The local files that a kustomization is built from. Its faults are left for kustomize to report.
struct Kustomization {
  bool isComponent = false;
  bool hasResources = false;  // if not, it can only be meant as a part of another
  bool hasRemotes = false;
  Strings folders;  // its bases and components, at any depth
  Strings resourceFiles;
  Strings otherFiles;

  // `edits` are laid over its kustomization file, if it has one.
  static Kustomization read(const fs::path& folder, const Value& edits = {});
};

}  // namespace podberth
