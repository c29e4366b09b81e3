#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/disruption/interruption.h"

namespace podberth {
namespace {

void checkProtectedOnSpot(const EffectiveWorkload& workload, Context& context) {
  const auto why = mustFinish(workload);
  if (!why) return;
  const Pod& pod = *workload.pod;
  const bool asks = asksForSpot(pod);
  std::string where = "asks for spot nodes";
  if (context.pools != nullptr) {
    const std::vector<std::size_t> spot = context.pools->feasible(workload).onSpot();
    if (spot.empty()) return;
    where = "can land on spot nodes in " + joinSome(context.pools->namesOf(spot), 3);
  } else if (!asks) {
    return;
  }
  context
      .report(
          workload, asks && !pod.nodeSelector.empty() ? pod.nodeSelectorPath : pod.nodeAffinityPath,
          fmt::format("must not be interrupted ({}), but {}, which the cloud takes back at short notice", *why, where))
      .advise("require on-demand nodes; no annotation or PodDisruptionBudget stops a spot reclaim")
      .involving(workload.replicas.scaler);
}

}  // namespace

const Rule kProtectedOnSpot{
    .id = "protected-on-spot",
    .severity = Severity::Warning,
    .summary = "A pod that must not be interrupted can land on spot nodes.",
    .explanation =
        "A class that is not evictable, a protective annotation, or a WorkerPodAutoScaler with `maxDisruption: 0%` "
        "declares that work must finish. A spot reclaim heeds none of them. With no pools given, only a pod that "
        "selects spot nodes is reported.",
    .remedy = "Keep it off spot pools with a required node affinity, or by not tolerating their taint.",
    .example = R"(
# .podberth.yaml
  pools:
    - {name: cheap, spot: true}
    - {name: steady, labels: {tier: steady}}
# app.yaml
  apiVersion: batch/v1
  kind: Job
  metadata: {name: app}
  spec:
    template:
      metadata:
        annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
      spec:
        restartPolicy: Never
+       nodeSelector: {tier: steady}
        containers: [{name: app, image: app}]
)",
    .onWorkload = checkProtectedOnSpot,
};

}  // namespace podberth
