#include "rules/checks/catalog.h"
#include "rules/checks/support/capacity.h"

namespace podberth {
namespace {

void checkSpreads(Context& context) {
  for (const Pending& pending : context.evaluation.derived<CapacityCheck>().pending) {
    if (pending.cause != Cause::Spread) continue;
    reportPending(pending, "by its spread constraint", context)
        .advise(pending.proof && !pending.proof->wayOut.empty()
                    ? pending.proof->wayOut
                    : "raise maxSkew, or set whenUnsatisfiable: ScheduleAnyway");
  }
}

}  // namespace

const Rule kSpreadUnsatisfiable{
    .id = "spread-unsatisfiable",
    .severity = Severity::Error,
    .summary = "A hard spread constraint leaves replicas Pending.",
    .explanation =
        "No domain may get more than `maxSkew` pods above the emptiest. By default a tainted node counts although the "
        "pod "
        "cannot go there, so one such node holds every other at `maxSkew`. So does a small zone, or a `minDomains` "
        "that "
        "the pools cannot reach. It is an error with a proof, and a warning if podberth merely finds no packing.",
    .remedy = "Set `nodeTaintsPolicy: Honor`, raise `maxSkew`, or use `whenUnsatisfiable: ScheduleAnyway`.",
    .example = R"(
# .podberth.yaml
  pools:
    - {name: control, minNodes: 1, maxNodes: 1, taints: ["control:NoSchedule"]}
    - {name: work, minNodes: 2, maxNodes: 2}
# app.yaml
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app}
  spec:
    replicas: 4
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: kubernetes.io/hostname
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: app}}
+           nodeTaintsPolicy: Honor
        containers: [{name: app, image: app}]
)",
    .needsPools = true,
    .basis = Rule::Basis::WholePod,
    .onFleet = checkSpreads,
};

}  // namespace podberth
