#include "rules/schedule/fit.h"

#include "rules/schedule/filters/filters.h"

namespace podberth {

Fit fit(const Demand& demand, const NodeState& node) {
  Fit result;
  filterNodeAffinity(demand, node.shape(), result);
  filterTaints(demand, node.shape(), result);
  filterResources(demand, node, result);
  filterPodCount(node, result);
  return result;
}

}  // namespace podberth
