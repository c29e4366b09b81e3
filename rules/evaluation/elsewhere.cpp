#include "rules/evaluation/elsewhere.h"

#include <algorithm>

namespace podberth {

namespace {

// One that is not in the input may well make nodes, as the built-in ones do.
bool computeClassMakesNodes(const Workload& workload, const ClusterFacts& facts) {
  const auto makesNodes = [&](const std::string& name) {
    const auto* known = facts.find<ComputeClass>({}, {"ComputeClass", name});
    return known == nullptr || known->makesNodes;
  };
  const Pod& pod = *workload.declared;
  if (const std::string* name = valueOf(pod.nodeSelector, kComputeClassLabel)) return makesNodes(*name);
  for (const Term& term : pod.required ? std::span(*pod.required) : std::span<const Term>()) {
    for (const Requirement& one : term.labels) {
      if (one.key == kComputeClassLabel && one.op == Operator::In) return std::ranges::any_of(one.values, makesNodes);
    }
  }
  if (workload.object->isStoredPod()) return false;
  const Object* home = facts.namespaceOf(*workload.object);
  if (const std::string* name =
          home != nullptr ? valueOf(home->labels, "cloud.google.com/default-compute-class") : nullptr)
    return makesNodes(*name);
  const auto* fallback = facts.find<ComputeClass>({}, {"ComputeClass", "default"});
  return fallback != nullptr && fallback->makesNodes;
}

}  // namespace

const std::string* otherCapacityFor(const Workload& workload, const Fleet& fleet, const ClusterFacts& facts) {
  static const std::string kComputeClass = "a node of its ComputeClass";
  if (workload.isDaemon()) return nullptr;
  const std::string* unread = nullptr;
  for (const OtherCapacity& other : fleet.others()) {
    // A manifest that names no namespace may be applied to any.
    const auto takes = [&](const Match& match) {
      return matches(workload.object->inNamespace.empty() ? Match{.labels = match.labels} : match, *workload.object,
                     &workload);
    };
    if (!other.takes.empty() && std::ranges::none_of(other.takes, takes)) continue;
    if (!other.isUnread) return &other.name;
    if (unread == nullptr) unread = &other.name;
  }
  return computeClassMakesNodes(workload, facts) ? &kComputeClass : unread;
}

}  // namespace podberth
