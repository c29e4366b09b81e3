#pragma once

#include <vector>

#include "rules/schedule/cluster.h"
#include "rules/schedule/fit.h"

namespace podberth {

// A ReadWriteOncePod claim serves one pod at a time, and a node attaches only so many volumes of each driver.
class VolumeUseFilter {
 public:
  VolumeUseFilter(const PodTraits& pod, Cluster& cluster);

  void check(NodeIndex node, Fit& fit) const;

 private:
  void checkLimit(std::string_view driver, const ClusterNode& node, Fit& fit) const;

  const PodTraits& pod_;
  const Cluster& cluster_;
  std::vector<refusal::ClaimInUse> inUse_;
  StringViews drivers_;
  bool limitsKnown_ = false;
};

}  // namespace podberth
