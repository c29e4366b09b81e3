#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/classes.h"
#include "rules/checks/support/landing.h"

namespace podberth {
namespace {

void checkDaemonSetCoverage(const EffectiveWorkload& workload, Context& context) {
  if (workload->site->lifetime != Lifetime::Daemon || isSwitchedOff(workload, context.policy)) return;
  PoolFitCache& pools = *context.pools;
  const FeasiblePools& feasible = pools.feasible(workload);
  const auto fits = pools.fits(feasible);
  std::vector<std::size_t> missed;
  for (std::size_t pool = 0; pool < fits->size(); ++pool) {
    const FilterResult& fit = (*fits)[pool];
    const auto lasting = [](const Reason& reason) { return taintOf(reason) != nullptr && !isTransient(reason); };
    if (!fit.has<refusal::Unselected>() && std::ranges::any_of(fit.reasons, lasting)) missed.push_back(pool);
  }
  if (!missed.empty()) {
    Finding& finding = context.report(
        workload, workload.pod->tolerationsPath,
        fmt::format("will have no pod on {}, which it selects but is kept out of{}", joinSome(pools.namesOf(missed), 5),
                    feasible.fitting.empty() ? "; it runs nowhere" : ""));
    finding.withDetails(refusalsOf(pools, *pools.fits(feasible), missed))
        .advise("tolerate those taints, or narrow its node selection");
    if (feasible.fitting.empty()) finding.causedBy = kTolerationMissing.id;
  }
}

}  // namespace

const Rule kDaemonSetMissesPool{
    .id = "daemonset-misses-pool",
    .severity = Severity::Note,
    .summary = "A DaemonSet selects a pool whose taint keeps it out.",
    .explanation =
        "The controller makes no pod for those nodes and reports no fault, so their logs or metrics are quietly "
        "missing.",
    .remedy = "Tolerate the pool's taints, or exclude the pool with a node affinity.",
    .example = R"(
# .podberth.yaml
  pools: [{name: general}, {name: gpu, taints: ["gpu:NoSchedule"]}]
# app.yaml
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: app}
  spec:
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec:
+       tolerations: [{key: gpu, operator: Exists}]
        containers: [{name: app, image: app}]
)",
    .needsPools = true,
    .basis = Rule::Basis::WholePod,
    .onWorkload = checkDaemonSetCoverage,
};

}  // namespace podberth
