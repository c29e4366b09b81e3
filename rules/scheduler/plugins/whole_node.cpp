#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

// kube-scheduler has no such plugin. It stands for the requests with which an operator will fill the node.
void filterWholeNode(const PodRequirements& requirements, const NodeInfo& node, FilterResult& fit) {
  const auto& others = requirements.takesNode ? node.pods() : node.holders();
  const auto rival = std::ranges::find_if(others, [&](const PodInfo* other) {
    return requirements.takesNode ? !other->workload->isDaemon() : other->requirements->takesNode;
  });
  if (rival != others.end()) fit.reasons.emplace_back(refusal::NodeTaken{*rival});
}

}  // namespace

const Plugin kWholeNode{.filterNode = filterWholeNode};

}  // namespace podberth
