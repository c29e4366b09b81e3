#pragma once

#include <vector>

#include "rules/scheduler/framework/filter_result.h"
#include "rules/scheduler/snapshot/cluster_snapshot.h"

namespace podberth {

// What node affinity and taints say of one pod, worked out once for all the nodes that look alike.
class NodeClassCache {
 public:
  NodeClassCache(const PodRequirements& requirements, const ClusterSnapshot& cluster)
      : requirements_(requirements), cluster_(cluster), byName_(requirements.mindsNames()) {}

  // The results last until the next call.
  const FilterResult& of(NodeIndex node);
  // For a pod that minds names, this is the answer for a node of some other name.
  const FilterResult& ofNodeClass(std::uint32_t nodeClass);
  bool mindsNames() const { return byName_; }

 private:
  const PodRequirements& requirements_;
  const ClusterSnapshot& cluster_;
  bool byName_;
  std::vector<FilterResult> distinct_;
  std::vector<std::uint8_t> known_;  // by look, one more than its index in `distinct_`; 0 if it is not kept
  FilterResult latest_;
};

}  // namespace podberth
