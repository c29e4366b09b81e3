#include "rules/checks/catalog.h"

namespace podberth {
namespace {

void checkBlanketToleration(const EffectiveWorkload& workload, Context& context) {
  if (workload->isDaemon()) return;
  const auto blanket = std::ranges::find_if(workload.pod->tolerations, [&](const Toleration& one) {
    return (one.isWritten() || !workload.pod->isQueued) && one.key.empty() && one.test == Toleration::Test::Exists &&
           (one.effect.empty() || one.effect == kNoSchedule);
  });
  if (blanket == workload.pod->tolerations.end()) return;
  context
      .report(workload, blanket->path,
              blanket->effect.empty()
                  ? "tolerates every taint, so it can land on any dedicated or cordoned node"
                  : "tolerates every NoSchedule taint, so it can land on any dedicated or cordoned node")
      .advise("name the taints that it needs to tolerate");
}

}  // namespace

const Rule kTolerationBlanket{
    .id = "toleration-blanket",
    .severity = Severity::Warning,
    .summary = "It tolerates every taint, and is no DaemonSet.",
    .explanation =
        "`operator: Exists` with no key opens every dedicated pool. It also ignores cordons, so a pod that a drain "
        "evicts can come straight back to the same node.",
    .remedy = "Tolerate only the taints that it needs, by key.",
    .example = R"(
# app.yaml
  apiVersion: v1
  kind: Pod
  metadata: {name: app}
  spec:
-   tolerations: [{operator: Exists}]
+   tolerations: [{key: gpu, operator: Exists}]
    containers: [{name: app, image: app}]
)",
    .onWorkload = checkBlanketToleration,
};

}  // namespace podberth
