#pragma once

#include "lint/init/repository.h"

namespace podberth {

// A cluster that a repository declares.
struct FoundCluster {
  // An entry of the policy's `pools`.
  struct PoolSource {
    std::string from;
    std::string cluster;  // if it holds several
    Strings varFiles;
  };

  std::string name;  // for its environment, unless that has one of its own
  std::string declaredName;
  std::set<std::string> words;  // of those, and of its files' paths
  std::string stage;
  std::vector<PoolSource> sources;  // never empty
  std::vector<Pool> pools;
  Provider provider = Provider::None;
  bool isAutopilot = false;

  bool hasOwnPools() const { return !isAutopilot && !pools.empty(); }
};

// One for each cluster resource with each tfvars file, each eksctl file, each list of Nodes and so on. With --pools,
// just that one.
std::vector<FoundCluster> findClusters(const Repository& repository, const Options& options);

}  // namespace podberth
