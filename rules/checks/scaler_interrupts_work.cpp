#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/landing.h"
#include "rules/disruption/interruption.h"

namespace podberth {
namespace {

void checkScalerSparesWork(const EffectiveWorkload& workload, Context& context) {
  const Scaler* scaler = scalerOf(workload);
  if (scaler == nullptr || scaler->sparesBusyPods) return;
  const bool jobs = scaler->type == Scaler::Type::KedaJob;
  if (!jobs && (scaler->type != Scaler::Type::Wpa || workload.replicas.least >= workload.replicas.most)) return;
  std::optional<std::string> why = mustFinish(workload);
  const auto job = jobSecondsOf(workload);
  // A pod that can finish within its grace period loses nothing by being stopped.
  if (job && *job <= workload.pod->graceSeconds) return;
  if (job)
    why = fmt::format("a job takes {}, and a pod has {} to stop", showSeconds(*job),
                      showSeconds(workload.pod->graceSeconds));
  if (!why) return;
  context
      .report(*workload.replicas.scaler, scaler->sparingPath,
              jobs ? fmt::format("deletes its running Jobs whenever it is changed, though they must finish: {}", *why)
                   : fmt::format("may stop busy workers of {} when it scales down, though they must finish: {}",
                                 titleOf(*workload), *why))
      .advise(jobs ? "set rollout.strategy: gradual, and remove any rolloutStrategy, which overrides it"
                   : "set maxDisruption: 0%")
      .involving(workload->object);
}

}  // namespace

const Rule kScalerInterruptsWork{
    .id = "scaler-interrupts-work",
    .severity = Severity::Warning,
    .summary = "A WorkerPodAutoScaler's `maxDisruption` or KEDA's rollout strategy will kill work that must finish.",
    .explanation =
        "`maxDisruption` defaults to 100%, and a ScaledJob deletes its running Jobs on every update unless its "
        "strategy is `gradual`. Work must finish if its class is not evictable, its pod is annotated against eviction, "
        "or a job outlasts the grace period.",
    .remedy = "Set `maxDisruption: 0%`, or `rollout.strategy: gradual`.",
    .example = R"(
# app.yaml
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app}
  spec:
    selector: {matchLabels: {app: app}}
    template:
      metadata:
        labels: {app: app}
        annotations: {karpenter.sh/do-not-disrupt: "true"}
      spec:
        containers: [{name: app, image: app}]
  ---
  apiVersion: k8s.practo.dev/v1
  kind: WorkerPodAutoScaler
  metadata: {name: app}
  spec:
    deploymentName: app
    minReplicas: 0
    maxReplicas: 10
    secondsToProcessOneJob: 600
+   maxDisruption: 0%
)",
    .onWorkload = checkScalerSparesWork,
};

}  // namespace podberth
