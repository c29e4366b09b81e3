#include "rules/schedule/filters/filters.h"

namespace podberth {

void filterPodCount(const NodeState& node, Fit& fit) {
  const std::optional<Quantity> most = node.room(kPods).size;
  if (most && Quantity::ofUnits(std::ssize(node.pods())) >= *most)
    fit.reasons.emplace_back(refusal::TooManyPods{most->units()});
}

}  // namespace podberth
