#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/classes.h"

namespace podberth {
namespace {

void checkClassLeak(const EffectiveWorkload& workload, Context& context) {
  const WorkloadClass* own = workload->grantedClass();
  if (own == nullptr || own->affinity == WorkloadClass::Affinity::None || workload->isDaemon() ||
      workload.pod->isQueued)
    return;
  const Policy& policy = context.policy;
  PoolFitCache& pools = *context.pools;
  const Classes allowed = policy.allowedClasses(*own);
  std::vector<std::size_t> foreign = pools.feasible(workload).fitting;
  // System pools have a rule of their own, and so has a class with no pool.
  std::erase_if(foreign, [&](std::size_t index) {
    return carries(pools.at(index), allowed) || isSystemPool(pools.at(index), policy);
  });
  if (foreign.empty()) return;
  if (std::ranges::none_of(pools.all(), [&](const Pool& pool) { return carries(pool, allowed); })) return;
  Finding& finding =
      context.report(workload, workload.pod->nodeAffinityPath,
                     fmt::format("is class {} but can land on pool {}, and will once its own nodes are full", own->name,
                                 joinSome(pools.namesOf(foreign), 3)));
  finding.advise(fmt::format("taint that pool, or require {} and not just prefer it",
                             own->nodeLabels.empty() ? "the class's nodes" : describe(own->nodeLabels)));
  const auto isTainted = [&](std::size_t index) {
    return std::ranges::any_of(pools.at(index).shapes.front().taints, &Taint::repels);
  };
  if (!missingClassTaints(workload, policy).empty()) {
    finding.causedBy = kTolerationMissing.id;
  } else if (std::ranges::all_of(foreign, isTainted)) {
    finding.causedBy = kTolerationForeign.id;
  }
}

}  // namespace

const Rule kClassLeak{
    .id = "class-leak",
    .severity = Severity::Warning,
    .summary = "A dedicated class can land on a pool that is not its own.",
    .explanation =
        "A preferred affinity gives way when the class's nodes are full, and the Cluster Autoscaler ignores it when it "
        "picks a pool to grow. Pools of the classes under `mayShare` do not count.",
    .remedy = "Taint the other pool, or give the class `affinity: required`.",
    .example = R"(
# .podberth.yaml
  classes: {batch: {}}
  pools:
    - {name: general}
    - name: batch
      labels: {podberth.io/class: batch}
      taints: ["podberth.io/class=batch:NoSchedule"]
# app.yaml
  apiVersion: v1
  kind: Pod
  metadata: {name: app, labels: {podberth.io/class: batch}}
  spec:
    tolerations: [{key: podberth.io/class, value: batch}]
+   nodeSelector: {podberth.io/class: batch}
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            preference:
              matchExpressions:
                - {key: podberth.io/class, operator: In, values: [batch]}
    containers: [{name: app, image: app}]
)",
    .needsPools = true,
    .basis = Rule::Basis::WholePod,
    .onWorkload = checkClassLeak,
};

}  // namespace podberth
