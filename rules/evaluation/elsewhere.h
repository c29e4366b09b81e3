#pragma once

#include "rules/model/fleet.h"
#include "rules/scheduler/snapshot/facts.h"

namespace podberth {

// What may run its pods although no pool describes it: "Fargate profile jobs". Null if nothing does.
const std::string* otherCapacityFor(const Workload& workload, const Fleet& fleet, const ClusterFacts& facts);

}  // namespace podberth
