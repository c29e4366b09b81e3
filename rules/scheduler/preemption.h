#pragma once

#include <optional>
#include <vector>

#include "rules/scheduler/schedule_one.h"

namespace podberth {

// A node on which the pod would fit if these pods of lower priority were evicted.
struct Preemption {
  NodeIndex node = kNoNode;
  std::vector<const PodInfo*> victims;
};

std::optional<Preemption> preemptionFor(const PodInfo& pod, ClusterSnapshot& cluster);

}  // namespace podberth
