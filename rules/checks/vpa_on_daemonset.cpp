#include <fmt/format.h>

#include "rules/checks/catalog.h"

namespace podberth {
namespace {

void checkVerticalScalerTarget(const Object& object, Context& context) {
  const auto* scaler = object.as<VerticalScaler>();
  if (scaler == nullptr || scaler->target.kind != "DaemonSet") return;
  const Object* daemonSet = context.facts.find(object.effectiveNamespace(), scaler->target);
  Strings exposed;
  if (daemonSet != nullptr) {
    for (const Container& container : daemonSet->workloads.front().declared->containers) {
      if (container.role == Container::Role::App && scaler->mayShrinkMemory(container.name))
        exposed.push_back(container.name);
    }
    if (exposed.empty()) return;
  } else if (scaler->updateMode == "Off" ||
             std::ranges::any_of(scaler->policies, &VerticalScaler::ContainerPolicy::guardsMemory)) {
    return;
  }
  context
      .report(object, Path() / "spec" / "resourcePolicy",
              fmt::format("sizes DaemonSet {} for the typical node with no memory floor, so the pod on the busiest "
                          "node is OOM-killed",
                          scaler->target.name))
      .advise(fmt::format("set minAllowed.memory{} to the most that any node needs",
                          exposed.empty() ? "" : " for container " + joinSome(exposed)))
      .involving(daemonSet);
}

}  // namespace

const Rule kVpaOnDaemonSet{
    .id = "vpa-on-daemonset",
    .severity = Severity::Warning,
    .summary = "A VerticalPodAutoscaler resizes a DaemonSet with no memory floor.",
    .explanation = "It recommends one size for all pods, but a collector's load follows its node.",
    .remedy = "Set `minAllowed.memory` at the high-water mark, or `updateMode: \"Off\"`.",
    .example = R"(
# app.yaml
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: app}
  spec:
    selector: {matchLabels: {app: app}}
    template:
      metadata: {labels: {app: app}}
      spec:
        containers: [{name: app, image: app}]
  ---
  apiVersion: autoscaling.k8s.io/v1
  kind: VerticalPodAutoscaler
  metadata: {name: app}
  spec:
    targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: app}
+   updatePolicy: {updateMode: "Off"}
)",
    .onObject = checkVerticalScalerTarget,
};

}  // namespace podberth
