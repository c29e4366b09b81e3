#pragma once

#include "lint/init/environments.h"

namespace podberth {

// Which manifests run on which cluster. It borrows from the clusters.
struct Pairing {
  Pairing(const Repository& repository, const std::vector<FoundCluster>& clusters);

  const FoundCluster* onlyCluster = nullptr;  // set if everything runs on one
  FoundEnvironments environments;
  Strings unpaired;  // the folders and files that may make pods, and are in no environment
};

}  // namespace podberth
