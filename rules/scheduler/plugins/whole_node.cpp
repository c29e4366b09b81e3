#include <algorithm>

#include "rules/scheduler/plugins/filters.h"

namespace podberth {

void filterWholeNode(const PodRequirements& requirements, const NodeInfo& node, FilterResult& fit) {
  const auto& others = requirements.takesNode ? node.pods() : node.holders();
  const auto rival = std::ranges::find_if(others, [&](const PodInfo* other) {
    return requirements.takesNode ? !other->workload->isDaemon() : other->requirements->takesNode;
  });
  if (rival != others.end()) fit.reasons.emplace_back(refusal::NodeTaken{*rival});
}

}  // namespace podberth
