#include <fmt/format.h>

#include "rules/checks/catalog.h"

namespace podberth {
namespace {

void checkClassPresent(const Resolved& workload, Context& context) {
  const Policy& policy = context.policy;
  if (policy.classes.empty() || !workload->canExpress("metadata")) return;
  const Path label = workload->classLabelPath(policy);
  if (workload->classFrom == Workload::ClassFrom::Nowhere) {
    context.report(workload, label, "has no workload class, so nothing steers it to the nodes meant for it")
        .advise(fmt::format("label the pod {}: one of {}", policy.classLabel, join(policy.classNames())));
  } else if (context.purpose == Context::Purpose::Mend && workload->classFrom == Workload::ClassFrom::Assignment &&
             workload->grantedClass() != nullptr) {
    // Nothing is wrong, but its pods need the label.
    context.report(workload, label, "gets its class from the policy")
        .withFix(Safety::Safe, {Edit::set(label, workload->className)});
  }
}

}  // namespace

const Rule kClassMissing{
    .id = "class-missing",
    .severity = Severity::Warning,
    .summary = "Classes are declared and the workload has none.",
    .explanation =
        "A workload's class is its pod label, else its object's label, else the first `assign` that matches. With no "
        "class it runs wherever it fits, which is usually the system pool. A workload that gets its class from "
        "`assign` is not reported, and the fix writes that class as a pod label.",
    .remedy = "Put the class label on the pod template, or add an `assign` entry to the class.",
    .fixes = Rule::Fixes::Safe,
    .onWorkload = checkClassPresent,
};

}  // namespace podberth
