#include "rules/checks/support/overturn.h"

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

std::string_view kindThatCouldOverturn(const Finding& finding, Evaluation& evaluation) {
  if (finding.workload == nullptr) return "";
  const Pod& pod = *evaluation.resolve(*finding.workload).pod;
  if (finding.rule == &kQosNotGuaranteed) return couldBecomeGuaranteed(pod) ? "LimitRange" : "";
  const bool isAboutPlacement = finding.rule->needsPools || finding.rule == &kTolerationMissing ||
                                finding.rule == &kSystemPoolReachable || finding.rule == &kTolerationForeign;
  return isAboutPlacement && !pod.runtimeClass.empty() ? "RuntimeClass" : "";
}

}  // namespace podberth
