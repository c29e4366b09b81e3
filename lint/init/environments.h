#pragma once

#include "lint/init/clusters.h"

namespace podberth {

// An entry of the policy's `environments`.
struct FoundEnvironment {
  struct Chart {
    std::string path;
    std::string values;
  };

  std::string name;
  Strings paths;
  std::vector<Chart> charts;
  std::string helmfile;  // its own name for the environment
  const FoundCluster* cluster = nullptr;
  bool isGuess = false;  // no name ties some of its paths to that cluster
};
using FoundEnvironments = std::vector<FoundEnvironment>;

// Those that the manifests name themselves: by a folder, an overlay, a values file, helmfile or an Argo CD destination.
// They have no cluster yet.
FoundEnvironments namedEnvironments(const Repository& repository, const std::vector<FoundCluster>& clusters);

}  // namespace podberth
