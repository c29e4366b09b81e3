#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/landing.h"

namespace podberth {
namespace {

void checkRolloutRoom(const Resolved& workload, Context& context) {
  if (!workload->rollingUpdate) return;
  const auto limit = domainLimitOf(workload, *context.pools);
  if (!limit || std::ranges::any_of(limit->rule->matchLabelKeys, isRevisionLabel) || limit->domains == 0) return;
  const std::int64_t full = limit->domains;
  if (workload.replicas.least > full || workload.replicas.most < full) return;
  // With no surge allowed either, the controller takes one pod down regardless.
  if (workload->rollingUpdate->maxUnavailable.roundedDown(full) > 0 ||
      workload->rollingUpdate->maxSurge.roundedUp(full) == 0)
    return;
  context
      .report(workload, Path() / "spec" / "strategy",
              fmt::format("fills {} with one replica each, and its rolling update may take none down, so the new pod "
                          "stays Pending for ever",
                          limit->text()))
      .advise("set strategy.rollingUpdate.maxUnavailable: 1")
      .involving(workload.replicas.scaler);
}

}  // namespace

const Rule kRolloutDeadlock{
    .id = "rollout-deadlock",
    .severity = Severity::Warning,
    .summary = "Replicas fill every domain, and the rolling update may take none down.",
    .explanation =
        "The new pod must start before an old one stops, and required anti-affinity leaves it nowhere to go. The "
        "default `maxUnavailable` of 25% rounds down to 0 at three replicas or fewer.",
    .remedy =
        "Set `maxUnavailable: 1`, allow one more node, or add `matchLabelKeys: [pod-template-hash]` to the "
        "anti-affinity.",
    .needsPools = true,
    .basis = Rule::Basis::WholePod,
    .onWorkload = checkRolloutRoom,
};

}  // namespace podberth
