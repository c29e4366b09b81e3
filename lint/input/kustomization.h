#pragma once

#include <optional>

#include "lint/input/input.h"
#include "lint/io/paths.h"

namespace podberth {

std::optional<fs::path> kustomizationFileIn(const fs::path& folder);

// The local files that a kustomization is built from. Its faults are left for kustomize to report.
struct Kustomization {
  bool isComponent = false;
  Strings folders;  // its bases and components, at any depth
  Strings resourceFiles;
  Strings otherFiles;

  static Kustomization read(const fs::path& folder);
};

}  // namespace podberth
