#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

void checkClassDeclared(const Resolved& workload, Context& context) {
  const Policy& policy = context.policy;
  if (policy.classes.empty() || workload->className.empty() || workload->workloadClass != nullptr) return;
  context
      .report(workload, workload->classLabelPath(policy),
              fmt::format("has class {}, which is not declared, so no class's placement applies to it",
                          inQuotes(workload->className)))
      .advise(suggestion(workload->className, policy.classNames()));
}

}  // namespace

const Rule kClassUnknown{
    .id = "class-unknown",
    .severity = Severity::Error,
    .summary = "Its class is not declared.",
    .explanation = "No pool is set aside for an undeclared class, and the webhook adds nothing to its pods.",
    .remedy = "Correct the label, or declare the class under `classes`.",
    .onWorkload = checkClassDeclared,
};

}  // namespace podberth
