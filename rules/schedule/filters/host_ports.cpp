#include "rules/schedule/filters/filters.h"

namespace podberth {

void filterHostPorts(const Demand& demand, const NodeState& node, Fit& fit) {
  for (const HostPort& port : demand.hostPorts) {
    const auto holder = std::ranges::find_if(node.holders(), [&](const Tenant* other) {
      return std::ranges::any_of(other->demand->hostPorts,
                                 [&](const HostPort& held) { return held.clashesWith(port); });
    });
    if (holder != node.holders().end()) fit.reasons.emplace_back(refusal::PortTaken{&port, *holder});
  }
}

}  // namespace podberth
