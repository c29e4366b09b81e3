#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/classes.h"

namespace podberth {
namespace {

void checkSystemPoolMarked(Context& context) {
  const Policy& policy = context.policy;
  const std::vector<Pool>& pools = context.pools->all();
  if (policy.systemNodes.empty() ||
      std::ranges::any_of(pools, [&](const Pool& pool) { return isSystemPool(pool, policy); }))
    return;
  const auto mayBeMarked = [&](const Pool& pool) {
    return std::ranges::any_of(policy.systemNodes, [&](const Requirement& mark) {
      return std::ranges::count(pool.shapes.front().possibleLabels, mark.key, &Requirement::key) > 0;
    });
  };
  if (std::ranges::any_of(pools, mayBeMarked)) return;
  // The webhook gives the exclusion to each workload that has a class.
  const auto excludesThem = [&](const EffectiveWorkload& workload) {
    const auto isExclusion = [&](const Requirement& one) {
      return one.op == Operator::NotIn && std::ranges::count(policy.systemNodes, one.key, &Requirement::key) > 0;
    };
    const auto hasOne = [&](const Alternative& one) { return std::ranges::any_of(one.labels, isExclusion); };
    return workload->grantedClass() != nullptr || std::ranges::any_of(alternativesOf(*workload.pod), hasOne);
  };
  if (std::ranges::none_of(context.evaluation.workloads(), excludesThem)) return;

  Classes all;
  for (const WorkloadClass& one : policy.classes) all.push_back(&one);
  // The likeliest system pool is an untainted one that belongs to no class.
  const Pool* suspect = nullptr;
  for (const Pool& pool : pools) {
    if (std::ranges::any_of(pool.commonTaints(), &Taint::repels)) continue;
    if (suspect == nullptr || (carries(*suspect, all) && !carries(pool, all))) suspect = &pool;
  }
  if (suspect == nullptr) return;
  const Requirement& mark = policy.systemNodes.front();
  context
      .report(*suspect, suspect->location,
              fmt::format("is untainted and no pool has {}, so excluding system nodes excludes nothing", mark.text()))
      .advise(fmt::format("label the system pool {}={}", mark.key, mark.values.front()));
}

}  // namespace

const Rule kSystemPoolUnmarked{
    .id = "system-pool-unmarked",
    .severity = Severity::Warning,
    .summary = "No pool carries the label that the NotIn excludes, though an untainted one exists.",
    .explanation =
        "NotIn matches a node that lacks the label, so the exclusion keeps nothing off the system pool. Only AKS sets "
        "`kubernetes.azure.com/mode` by itself. The rule is silent unless some workload has a class or that exclusion.",
    .remedy = "Label the system pool, or set `systemNodes` to a label that it has.",
    .example = R"(
# .podberth.yaml
  systemNodes: {role: [system]}
  pools:
-   - {name: default}
+   - {name: default, labels: {role: system}}
    - {name: work}
# app.yaml
  apiVersion: v1
  kind: Pod
  metadata: {name: app}
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{key: role, operator: NotIn, values: [system]}]
    containers: [{name: app, image: app}]
)",
    .needsPools = true,
    .onFleet = checkSystemPoolMarked,
};

}  // namespace podberth
