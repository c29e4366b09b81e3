#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/schedule/interruption.h"

namespace podberth {
namespace {

bool isMeantToMove(const Workload* workload) {
  return workload->lifetime == Lifetime::Service && !mustFinish(*workload);
}

void checkBudgetAllowsDrain(const Object& object, Context& context) {
  const BudgetCover* cover = context.inventory.coverOf(object);
  if (cover == nullptr || cover->leastPods == 0 || !std::ranges::all_of(cover->workloads, isMeantToMove)) return;
  const Workload& first = *cover->workloads.front();
  const DisruptionBudget& budget = *cover->budget;
  const auto blame = [&](const char* field, std::string predicate, std::string advice) {
    Finding& finding = context.report(object, Path() / "spec" / field, std::move(predicate)).advise(std::move(advice));
    for (const Workload* workload : cover->workloads)
      finding.involving(workload->object).involving(workload->replicas.scaler);
    return &finding;
  };
  if (cover->disruptionsAllowed() == 0) {
    const std::string pods = counted(static_cast<std::size_t>(cover->leastPods), "pod");
    blame(budget.maxUnavailable ? "maxUnavailable" : "minAvailable",
          fmt::format("allows no eviction of {} at {}{}, so node drains and upgrades hang", titleOf(first),
                      first.replicas.least < first.replicas.most ? "its minimum of " : "", pods),
          "set maxUnavailable: 1 in its place, or run more replicas");
    return;
  }
  for (const Workload* workload : cover->workloads) {
    const BudgetCover* other = context.inventory.budgetsFor(*workload).front();
    if (other == cover) continue;
    blame("selector",
          fmt::format("selects {}, as {} does; a pod under two budgets cannot be evicted, so node drains hang",
                      titleOf(*workload), other->object->name),
          "keep one PodDisruptionBudget for each pod")
        ->involving(other->object);
    return;
  }
}

}  // namespace

const Rule kPdbBlocksDrain{
    .id = "pdb-blocks-drain",
    .severity = Severity::Warning,
    .summary = "A PodDisruptionBudget allows no disruption of an evictable, long-lived workload at its least replicas.",
    .explanation =
        "A drain waits for ever, and takes the cluster upgrade or scale-down with it. Percentages round up, and the "
        "least replicas come from the workload's scaler if it has one. Two budgets on one pod block it too. A budget "
        "over Jobs, or over work that must finish, is taken as deliberate.",
    .remedy = "Allow at least one disruption, or run more replicas than `minAvailable`.",
    .onObject = checkBudgetAllowsDrain,
};

}  // namespace podberth
