#include "rules/scheduler/framework/filter_result.h"

#include "rules/scheduler/plugins/filters.h"

namespace podberth {

FilterResult fit(const PodRequirements& requirements, const NodeInfo& node) {
  FilterResult result;
  filterNodeAffinity(requirements, node.shape(), result);
  filterTaints(requirements, node.shape(), result);
  filterResources(requirements, node, result);
  filterPodCount(node, result);
  return result;
}

}  // namespace podberth
