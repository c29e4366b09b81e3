#pragma once

#include <vector>

#include "rules/scheduler/plugins/registry.h"

namespace podberth {

// One pod of each DaemonSet, in the order in which they get room on a node: the higher priority first, and then the
// smaller. The real scheduler takes equals as they arrive, so only this order proves that another pod has no room.
std::vector<PodInfo> daemonPodsOf(const std::vector<EffectiveWorkload>& daemonSets, const ClusterFacts& facts,
                                  RequirementsTable& requirementsTable);

// A new node, with each of the pods that still has room when its turn comes. Both must outlive it.
NodeInfo nodeWithDaemons(const NodeShape& shape, const std::vector<const PodInfo*>& daemons);

}  // namespace podberth
