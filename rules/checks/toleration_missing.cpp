#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/classes.h"

namespace podberth {
namespace {

void checkClassTolerated(const Workload& workload, Context& context) {
  const std::vector<Taint> missing = missingClassTaints(workload, context.policy);
  if (missing.empty() || !workload.canExpress("tolerations") || isSwitchedOff(workload, context.policy)) return;
  const Path& list = workload.pod->tolerationsPath;
  Edits edits;
  for (const Taint& taint : missing) edits.push_back(Edit::append(list, taint.toleration()));
  const bool unseen = workload.classFrom == Workload::ClassFrom::ObjectLabel;
  context
      .report(workload, list,
              fmt::format("does not tolerate {}, so it can never run on the nodes of its class {}", describe(missing),
                          workload.className))
      .advise(fmt::format("add a toleration for {}{}", describe(missing),
                          unseen ? "; the webhook adds it only if the class label is on the pod template" : ""))
      .withFix(Safety::Safe, std::move(edits));
}

}  // namespace

const Rule kTolerationMissing{
    .id = "toleration-missing",
    .severity = Severity::Error,
    .summary = "It does not tolerate its class's taints.",
    .explanation =
        "The taints that keep other pods off the class's nodes keep this one off too. It lands on some untainted node, "
        "or stays Pending.",
    .remedy = "Add a toleration for each of the class's taints.",
    .fixes = Rule::Fixes::Safe,
    .onWorkload = checkClassTolerated,
};

}  // namespace podberth
