#include <algorithm>

#include "rules/schedule/filters/filters.h"

namespace podberth {

void filterWholeNode(const Demand& demand, const NodeState& node, Fit& fit) {
  const auto& others = demand.takesNode ? node.pods() : node.holders();
  const auto rival = std::ranges::find_if(others, [&](const Tenant* other) {
    return demand.takesNode ? !other->workload->isDaemon() : other->demand->takesNode;
  });
  if (rival != others.end()) fit.reasons.emplace_back(refusal::NodeTaken{*rival});
}

}  // namespace podberth
