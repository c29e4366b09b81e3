#include "rules/checks/support/quotas.h"

#include <algorithm>
#include "rules/admission/resources.h"

namespace podberth {

bool appliesTo(const Quota& quota, const Pod& pod, const ClusterFacts& facts) {
  return std::ranges::all_of(quota.scopes, [&](const Requirement& scope) {
    const std::string& priorityClass = facts.priorityClassOf(pod);
    if (scope.key == "PriorityClass") return scope.allows(priorityClass.empty() ? nullptr : &priorityClass);
    if (scope.key == "Terminating" || scope.key == "NotTerminating")
      return pod.hasDeadline == (scope.key == "Terminating");
    if (scope.key == "CrossNamespacePodAffinity") {
      const auto crosses = [](const PodTerm& term) { return !term.namespaces.empty() || term.namespaceSelector; };
      return std::ranges::any_of(pod.podAffinity, crosses) || std::ranges::any_of(pod.antiAffinity, crosses);
    }
    return scope.key == (qosOf(pod) == QosClass::BestEffort ? "BestEffort" : "NotBestEffort");
  });
}

Resources quotaUsageOf(const Pod& pod) {
  Resources usage{{"pods", Quantity::ofUnits(1)}, {"count/pods", Quantity::ofUnits(1)}};
  for (const auto& [name, amount] : effectiveRequests(pod)) {
    usage["requests." + name] = amount;
    if (!isExtendedResource(name)) usage[name] = amount;
  }
  for (const auto& [name, amount] : effectiveLimits(pod)) {
    if (!isExtendedResource(name)) usage["limits." + name] = amount;
  }
  return usage;
}

const std::string* exceededByOne(const Quota& quota, const Resources& usage) {
  const auto found =
      std::ranges::find_if(quota.hard, [&](const auto& most) { return amountOf(usage, most.first) > most.second; });
  return found != quota.hard.end() ? &found->first : nullptr;
}

}  // namespace podberth
