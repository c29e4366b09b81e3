#pragma once

#include <vector>

#include "rules/scheduler/framework/filter_result.h"
#include "rules/scheduler/snapshot/cluster_snapshot.h"

namespace podberth {

// For each term, the node's domain must hold a pod that meets all the terms.
class PodAffinityFilter {
 public:
  // Adds to `unchecked` whatever keeps it from being sure.
  PodAffinityFilter(const PodTraits& pod, ClusterSnapshot& cluster, Strings& unchecked);

  void check(NodeIndex node, FilterResult& fit) const;
  void notePlaced(const PodInfo& twin);

 private:
  struct Tally {
    const PodTerm* term;
    const Topology* topology;
    std::vector<bool> hasCompanion;  // by domain
  };

  std::vector<Tally> tallies_;
  bool drawnToTwins_ = false;
  bool noneAnywhere_ = true;
  bool mayGoAnywhere_ = false;
};

}  // namespace podberth
