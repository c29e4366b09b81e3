#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/landing.h"
#include "rules/disruption/interruption.h"
#include "rules/model/eviction.h"

namespace podberth {
namespace {

void checkGracePeriod(const EffectiveWorkload& workload, Context& context) {
  const AutoscalerKind autoscaler = context.policy.autoscaler;
  const auto job = jobSecondsOf(workload);
  if (!job || workload->isDaemon() || !workload->canExpress("terminationGracePeriodSeconds")) return;
  const std::int64_t grace = workload.pod->graceSeconds;
  const bool capped = autoscaler == AutoscalerKind::ClusterAutoscaler && *job > kAutoscalerGraceCap;
  if (*job <= grace && !capped) return;
  // Karpenter's annotation may be a duration, which protects a pod for that long from its start.
  Labels hints = workload->evictionHints;
  std::erase_if(hints, [&](const auto& hint) {
    const auto lasts = hint.first == kDoNotDisrupt ? secondsIn(hint.second) : std::nullopt;
    return lasts && *lasts < static_cast<double>(*job);
  });
  if (holdsNode(hints, autoscaler) || budgetBlockOf(workload, context.evaluation)) return;

  const std::string allowed =
      *job > grace ? fmt::format("has {} to stop", showSeconds(grace))
                   : fmt::format("gets at most {} from the Cluster Autoscaler", showSeconds(kAutoscalerGraceCap));
  const std::string longer = fmt::format("set terminationGracePeriodSeconds to {} or more", *job);
  const std::string annotate = "annotate the pod " + protectionFrom(autoscaler).text();
  Finding& finding = context.report(
      workload, workload.pod->specPath / "terminationGracePeriodSeconds",
      fmt::format("runs jobs of {} but {}, so an eviction kills the job in hand", showSeconds(*job), allowed));
  finding.involving(workload.replicas.scaler);
  finding.advise(
      autoscaler == AutoscalerKind::None
          ? longer
          : fmt::format("{}{} {}", annotate, *job > kAutoscalerGraceCap ? ", and for drains" : ", or", longer));
}

}  // namespace

const Rule kGracePeriodTooShort{
    .id = "grace-period-too-short",
    .severity = Severity::Warning,
    .summary = "A declared job length exceeds the termination grace period, with no other protection.",
    .explanation =
        "The length is a WorkerPodAutoScaler's `secondsToProcessOneJob` or the class's `jobSeconds`. `maxDisruption: "
        "0%` binds only that scaler, not the node autoscaler. The Cluster Autoscaler waits 600 s at most, whatever the "
        "grace period.",
    .remedy = "Annotate the pod against eviction, and raise `terminationGracePeriodSeconds` for drains.",
    .example = R"(
# app.yaml
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app}
  spec:
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec:
+       terminationGracePeriodSeconds: 600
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
    maxDisruption: 0%
)",
    .onWorkload = checkGracePeriod,
};

}  // namespace podberth
