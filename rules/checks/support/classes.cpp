#include "rules/checks/support/classes.h"

#include "rules/checks/support/landing.h"
#include "rules/checks/support/volumes.h"

namespace podberth {

std::vector<Taint> missingClassTaints(const EffectiveWorkload& workload, const Policy& policy) {
  const WorkloadClass* own = workload->grantedClass();
  if (own == nullptr) return {};
  const auto admitted = [&](const Taint& taint) {
    return !taint.repels() || tolerated(taint, workload.pod->tolerations) ||
           (policy.provider != Provider::None && PodRequirements(*workload.pod).tolerates(taint, policy.provider));
  };
  std::vector<Taint> missing = own->taints;
  std::erase_if(missing, admitted);
  if (missing.empty()) return missing;
  for (const WorkloadClass* included : policy.ownClasses(*own)) {
    if (std::ranges::all_of(included->taints, admitted)) return {};
  }
  return missing;
}

Pod withClassTolerations(const EffectiveWorkload& workload, const Policy& policy) {
  Pod pod = *workload.pod;
  for (const Taint& taint : missingClassTaints(workload, policy)) pod.tolerations.push_back(Toleration::of(taint));
  return pod;
}

bool confines(const Alternative& alternative, const Classes& classes) {
  const auto demandsOneOf = [&](const auto& label) {
    Strings values;
    for (const WorkloadClass* one : classes) {
      if (const std::string* value = valueOf(one->nodeLabels, label.first)) values.push_back(*value);
    }
    return alternative.requiresLabel(label.first, values);
  };
  return std::ranges::any_of(classes, [&](const WorkloadClass* one) {
    return !one->nodeLabels.empty() && std::ranges::all_of(one->nodeLabels, demandsOneOf);
  });
}

bool carries(const Pool& pool, const Classes& classes) {
  return std::ranges::any_of(pool.shapes, [&](const NodeShape& shape) {
    return std::ranges::any_of(classes, [&](const WorkloadClass* one) {
      if (one->ownsNode(shape.labels)) return true;
      const auto tainted = [&](const Taint& taint) { return contains(shape.taints, taint); };
      if (one->nodeLabels.empty()) return !one->taints.empty() && std::ranges::all_of(one->taints, tainted);
      return !shape.possibleLabels.empty() && select(requirementsOf(one->nodeLabels), {}, shape).isCertain();
    });
  });
}

bool isSystemPool(const Pool& pool, const Policy& policy) {
  return std::ranges::any_of(pool.shapes, [&](const NodeShape& shape) { return policy.isSystemNode(shape.labels); });
}

bool isSwitchedOff(const EffectiveWorkload& workload, const Policy& policy) {
  if (policy.offValue.empty()) return false;
  const std::vector<Alternative> alternatives = alternativesOf(*workload.pod);
  return !alternatives.empty() && std::ranges::all_of(alternatives, [&](const Alternative& alternative) {
    return contains(alternative.labels, Requirement{policy.classLabel, Operator::In, {policy.offValue}});
  });
}

void Tightening::require(const Alternative& alternative, const Requirements& conditions) {
  if (!pod.required) pod.required.emplace();
  if (!alternative.term) {
    Value expressions = Value::list();
    for (const Requirement& condition : conditions) expressions.append(condition.toValue());
    edits.push_back(Edit::append(pod.nodeAffinityPath / kRequired / "nodeSelectorTerms",
                                 Value::map({{"matchExpressions", expressions}})));
    pod.required->push_back({conditions});
    return;
  }
  // A term is nearly always at the index that its path ends in.
  const auto index = static_cast<std::size_t>(parseInteger(alternative.term->steps().back()).value_or(0));
  const bool isThere = index < pod.required->size() && (*pod.required)[index].path == *alternative.term;
  Term& term = isThere ? (*pod.required)[index] : *std::ranges::find(*pod.required, *alternative.term, &Term::path);
  for (const Requirement& condition : conditions) {
    edits.push_back(Edit::append(term.path / "matchExpressions", condition.toValue()));
    term.labels.push_back(condition);
  }
}

bool leavesSomewhereToRun(const EffectiveWorkload& workload, const Pod& fixed, const Context& context) {
  if (context.pools == nullptr) return std::ranges::any_of(alternativesOf(fixed), &Alternative::isSatisfiable);
  const FeasiblePools& feasible = context.pools->feasible(fixed, false);
  return !feasible.fitting.empty() && (fixed.claims.empty() || !unreachableVolumeOf(workload, feasible, context));
}

void Tightening::offer(const EffectiveWorkload& workload, Finding& finding, const Context& context) {
  if (leavesSomewhereToRun(workload, pod, context)) {
    finding.withFix(Safety::Safe, std::move(edits));
  } else if (context.pools == nullptr) {
    finding.help += "; but loosen its node selection first, since no node would then match";
  } else if (const FeasiblePools& feasible = context.pools->feasible(pod, false); !feasible.fitting.empty()) {
    finding.statement += "; with that mended it could not reach its volume";
  } else {
    finding.withDetails(refusalsOf(*context.pools, feasible)).statement += "; with that mended it would fit no pool";
  }
}

Pod podForFix(const EffectiveWorkload& workload, const Context& context) {
  return context.purpose == Context::Purpose::Fix ? *workload.pod : withClassTolerations(workload, context.policy);
}

}  // namespace podberth
