#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

void filterHostPorts(const PodRequirements& requirements, const NodeInfo& node, FilterResult& fit) {
  for (const HostPort& port : requirements.hostPorts) {
    const auto holder = std::ranges::find_if(node.holders(), [&](const PodInfo* other) {
      return std::ranges::any_of(other->requirements->hostPorts,
                                 [&](const HostPort& held) { return held.clashesWith(port); });
    });
    if (holder != node.holders().end()) fit.reasons.emplace_back(refusal::PortTaken{&port, *holder});
  }
}

}  // namespace

const Plugin kNodePorts{.filterNode = filterHostPorts};

}  // namespace podberth
