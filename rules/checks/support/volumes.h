#pragma once

#include <optional>
#include "rules/engine/rule.h"

namespace podberth {

// A claim whose volume a pod can reach from none of the nodes that it fits.
struct UnreachableVolume {
  Mount mount;
  Details details;  // one for each pool
};

// The first, among the workload's least replicas.
std::optional<UnreachableVolume> unreachableVolumeOf(const EffectiveWorkload& workload, const FeasiblePools& feasible,
                                                     const Context& context);

}  // namespace podberth
