#pragma once

#include <vector>

#include "rules/scheduler/framework/filter_result.h"
#include "rules/scheduler/snapshot/cluster_snapshot.h"

namespace podberth {

// A ReadWriteOncePod claim serves one pod at a time, and a node attaches only so many volumes of each driver.
class VolumeUseFilter {
 public:
  VolumeUseFilter(const PodTraits& pod, ClusterSnapshot& cluster);

  void check(NodeIndex node, FilterResult& fit) const;

 private:
  void checkLimit(std::string_view driver, const ClusterNode& node, FilterResult& fit) const;

  const PodTraits& pod_;
  const ClusterSnapshot& cluster_;
  std::vector<refusal::ClaimInUse> inUse_;
  StringViews drivers_;
  bool limitsKnown_ = false;
};

}  // namespace podberth
