#pragma once

#include <vector>

#include "rules/scheduler/plugins/node_class_cache.h"

namespace podberth {

// A pod may not leave its domain more than maxSkew pods above the emptiest one.
class TopologySpreadFilter {
 public:
  TopologySpreadFilter(const PodTraits& pod, ClusterSnapshot& cluster, NodeClassCache& verdicts);

  void check(NodeIndex node, FilterResult& fit) const;
  void notePlaced(const PodInfo& twin);

 private:
  static constexpr std::int64_t kNoEligibleNode = -1;

  struct Tally {
    const Spread* spread;
    const Topology* topology;
    std::vector<std::int64_t> pods;  // by domain
    std::int64_t own = 0;            // 1 if the pod itself would count
    std::int64_t domains = 0;
    std::size_t emptiest = 0;
    bool countsTwins = false;
    std::vector<Truth> byNodeClass;  // whether such nodes count
  };

  bool counts(Tally& tally, NodeIndex node) const;
  bool meetsPolicies(const Spread& spread, NodeIndex node) const;
  void count(Tally& tally, const PodTraits& pod) const;

  ClusterSnapshot& cluster_;
  NodeClassCache& verdicts_;
  std::vector<Tally> tallies_;
};

}  // namespace podberth
