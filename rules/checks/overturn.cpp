#include "rules/checks/overturn.h"

#include "rules/checks/catalog.h"

namespace podberth {
namespace {

// A LimitRange fills gaps, and changes nothing that is stated.
bool couldBecomeGuaranteed(const Pod& pod) {
  const auto disagrees = [](const Container& container) {
    return std::ranges::any_of(container.limits, [&](const auto& limit) {
      return (limit.first == kCpu || limit.first == kMemory) &&
             amountOf(container.requests, limit.first) != limit.second;
    });
  };
  return !pod.hasPodLevelResources && std::ranges::none_of(pod.containers, disagrees);
}

}  // namespace

bool restsOnPools(const Finding& finding) {
  // Its details are the pools that would refuse the mended pod.
  return finding.rule->needsPools || (finding.rule == &kSystemPoolReachable && !finding.details.empty());
}

StringViews kindsThatCouldOverturn(const Finding& finding, Evaluation& evaluation) {
  if (finding.workload == nullptr) return {};
  if (finding.rule == &kEvictionUnprotected) return {"PodDisruptionBudget"};
  const Pod& pod = *evaluation.resolve(*finding.workload).pod;
  const bool isPod = finding.object->kind == "Pod";
  if (finding.rule == &kQosNotGuaranteed)
    return !isPod && couldBecomeGuaranteed(pod) ? StringViews{"LimitRange"} : StringViews();
  const bool isAboutPlacement = finding.rule->needsPools || finding.rule == &kTolerationMissing ||
                                finding.rule == &kSystemPoolReachable || finding.rule == &kClassAffinityMissing;
  StringViews kinds;
  if (!pod.runtimeClass.empty() && (finding.rule == &kTolerationForeign || (isAboutPlacement && !isPod)))
    kinds.emplace_back("RuntimeClass");
  if (isAboutPlacement && !isPod) kinds.emplace_back("Namespace");
  return kinds;
}

}  // namespace podberth
