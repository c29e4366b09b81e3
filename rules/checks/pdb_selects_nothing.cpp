#include "rules/checks/catalog.h"

namespace podberth {
namespace {

// Operators and launchers add labels to the pods that they make, so a template can match in part.
bool mayYetMatch(const LabelSelector& selector, const EffectiveWorkload& workload) {
  const auto known = [&](const Requirement& one) { return workload->labels.contains(one.key); };
  const auto agrees = [&](const Requirement& one) { return !known(one) || one.matches(workload->labels); };
  const auto namesIt = [&](const Requirement& one) { return contains(one.values, workload->object->name); };
  return std::ranges::all_of(selector.requirements, agrees) &&
         (std::ranges::any_of(selector.requirements, known) || std::ranges::any_of(selector.requirements, namesIt));
}

void checkBudgetsSelect(Context& context) {
  const Evaluation& evaluation = context.evaluation;
  const auto isPartial = [](const EffectiveWorkload& one) { return one->partial; };
  if (evaluation.budgets().empty() || std::ranges::all_of(evaluation.workloads(), isPartial)) return;
  std::unordered_map<std::string_view, std::vector<EffectiveWorkload>> labelledLater;
  for (const EffectiveWorkload& workload : evaluation.workloads()) {
    if (!workload->site->isBuiltIn() || workload->lifetime == Lifetime::Template ||
        workload->lifetime == Lifetime::Job) {
      labelledLater[workload->object->effectiveNamespace()].push_back(workload);
    }
  }
  for (const PdbCoverage& cover : evaluation.budgets()) {
    const auto& selector = cover.budget->selector;
    if (!cover.workloads.empty() || cover.isPartial ||
        (selector && std::ranges::any_of(selector->requirements, isControllerLabel, &Requirement::key)))
      continue;
    const auto mayMatch = [&](const EffectiveWorkload& workload) {
      return selector && mayYetMatch(*selector, workload);
    };
    if (std::ranges::any_of(labelledLater[cover.object->effectiveNamespace()], mayMatch)) continue;
    context
        .report(*cover.object, Path() / "spec" / "selector",
                "matches no pod template in the input, so it may protect nothing")
        .advise("compare its selector and namespace with the pod template's labels");
  }
}

}  // namespace

const Rule kPdbSelectsNothing{
    .id = "pdb-selects-nothing",
    .severity = Severity::Note,
    .summary = "A PodDisruptionBudget matches no pod template in the input.",
    .explanation =
        "A drain then evicts every replica at once. Since operators label pods at run time, a partial match on a "
        "custom resource, a Job or a PodTemplate counts. The rule is silent when the input holds no workload at all.",
    .remedy = "Make the selector match the pod template's labels, in the same namespace.",
    .example = R"(
# app.yaml
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app}
  spec:
    replicas: 2
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec:
        containers: [{name: app, image: app}]
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: app}
  spec:
-   selector: {matchLabels: {app: web}}
+   selector: {matchLabels: {app: app}}
    maxUnavailable: 1
)",
    .quorum = Rule::Quorum::EveryEnvironment,
    .onEnvironment = checkBudgetsSelect,
};

}  // namespace podberth
