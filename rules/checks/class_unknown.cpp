#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

void checkClassDeclared(const EffectiveWorkload& workload, Context& context) {
  const Policy& policy = context.policy;
  if (policy.classes.empty() || workload->className.empty() || workload->workloadClass != nullptr) return;
  context
      .report(workload, workload->classLabelPath(policy),
              fmt::format("has class {}, which is not declared, so no class's placement applies to it",
                          inQuotes(workload->className)))
      .advise(suggestion(workload->className, policy.classNames()))
      .meantField = "tolerations";  // which its class would give it
}

}  // namespace

const Rule kClassUnknown{
    .id = "class-unknown",
    .severity = Severity::Error,
    .summary = "Its class is not declared.",
    .explanation = "No pool is set aside for an undeclared class, and the webhook adds nothing to its pods.",
    .remedy = "Correct the label, or declare the class under `classes`.",
    .example = R"(
# .podberth.yaml
  classes: {batch: {}}
# app.yaml
  apiVersion: v1
  kind: Pod
- metadata: {name: app, labels: {podberth.io/class: bach}}
+ metadata: {name: app, labels: {podberth.io/class: batch}}
  spec:
    tolerations: [{key: podberth.io/class, value: batch}]
    nodeSelector: {podberth.io/class: batch}
    containers: [{name: app, image: app}]
)",
    .onWorkload = checkClassDeclared,
};

}  // namespace podberth
