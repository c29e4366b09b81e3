#include "rules/scheduler/snapshot/pod_requirements.h"

#include "rules/admission/resources.h"

namespace podberth {

PodRequirements::PodRequirements(const Pod& pod)
    : alternatives(alternativesOf(pod)),
      tolerations(pod.tolerations),
      preferred(pod.preferred),
      hostPorts(pod.hostPorts),
      skipsScheduler(!pod.nodeName.empty()),
      isAdmitted(pod.isAdmitted),
      takesNode(pod.takesNode) {
  for (const auto& [resource, amount] : effectiveRequests(pod)) {
    if (amount.isPositive() && !contains(pod.claimedResources, resource))
      requests.emplace(resource, asScheduled(resource, amount));
  }
  amounts = {Amounts::count(kCpu, amountOf(requests, kCpu)), Amounts::count(kMemory, amountOf(requests, kMemory)), 1};
}

bool PodRequirements::mindsNames() const {
  const auto names = [](const auto& term) {
    return !term.fields.empty() ||
           std::ranges::find(term.labels, kHostnameLabel, &Requirement::key) != term.labels.end();
  };
  return std::ranges::any_of(alternatives, names) || std::ranges::any_of(preferred, names, &Preference::term);
}

bool PodRequirements::tolerates(const Taint& taint, Provider provider) const {
  if (tolerated(taint, tolerations)) return true;
  if (isAdmitted || provider == Provider::None || taint.effect != kNoSchedule) return false;
  // AKS, EKS and GKE all run the ExtendedResourceToleration plugin.
  if (isExtendedResource(taint.key) && requests.contains(taint.key)) return true;
  return provider == Provider::Gke && (taint.key == kArchLabel || taint.key == kComputeClassLabel) &&
         std::ranges::any_of(alternatives, [&](const Alternative& alternative) {
           return std::ranges::any_of(alternative.labels, [&](const Requirement& one) {
             return one.key == taint.key && one.op == Operator::In && one.allows(&taint.value);
           });
         });
}

const PodRequirements& RequirementsTable::ofLasting(const Pod& pod) {
  const PodRequirements*& known = byPod_[&pod];
  if (known == nullptr) known = &of(pod);
  return *known;
}

}  // namespace podberth
