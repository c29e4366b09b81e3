#include "rules/scheduler/daemon_sets.h"

#include <algorithm>

namespace podberth {

std::vector<PodInfo> daemonPodsOf(const std::vector<EffectiveWorkload>& daemonSets, const ClusterFacts& facts,
                                  RequirementsTable& requirementsTable) {
  std::vector<PodInfo> pods;
  pods.reserve(daemonSets.size());
  for (const EffectiveWorkload& one : daemonSets)
    pods.push_back(podInfoOf(one, one->object->name, facts, requirementsTable));
  std::ranges::stable_sort(pods, {},
                           [](const PodInfo& one) { return std::pair(-one.priority, one.requirements->amounts.cpu); });
  return pods;
}

NodeInfo nodeWithDaemons(const NodeShape& shape, const std::vector<const PodInfo*>& daemons) {
  NodeInfo node(shape);
  for (const PodInfo* daemon : daemons) {
    if (fit(*daemon->requirements, node).fits()) node.add(*daemon);
  }
  return node;
}

}  // namespace podberth
