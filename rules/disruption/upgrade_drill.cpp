#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "rules/disruption/drills.h"

namespace podberth {
namespace {

// What the disruption controller and the eviction API would say.
class Evictions {
 public:
  Evictions(const ScalableSnapshot& snapshot, const std::vector<Pending>& pending)
      : facts_(snapshot.cluster.facts()), allowed_(facts_.budgets().size()) {
    std::vector<std::int64_t> unhealthy(allowed_.size());
    for (NodeIndex node = 0; node < snapshot.cluster.size() && !allowed_.empty(); ++node) {
      for (const PodInfo* pod : snapshot.cluster[node].state.pods()) {
        for (const std::size_t budget : budgetsOf(*pod->workload))
          allowed_[budget] += pod->workload->terminating ? 0 : 1;
      }
    }
    for (const Pending& one : pending) {
      for (const std::size_t budget : budgetsOf(*one.workload)) unhealthy[budget] += one.pods;
    }
    for (std::size_t i = 0; i < allowed_.size(); ++i)
      allowed_[i] =
          facts_.budgets()[i]->as<DisruptionBudget>()->disruptionsAllowed(allowed_[i] + unhealthy[i]) - unhealthy[i];
  }

  // Why the pod may not be evicted while those are down. A Job's pod ends by itself.
  std::optional<std::string> refusal(const PodInfo& pod, const std::vector<const PodInfo*>& down) {
    const std::vector<std::size_t>& budgets = budgetsOf(*pod.workload);
    if (budgets.empty() || pod.workload->finishes) return std::nullopt;
    const auto nameOf = [&](std::size_t i) { return facts_.budgets()[budgets[i]]->title(); };
    if (budgets.size() > 1)
      return fmt::format("{} and {} select the same pod, and Kubernetes evicts no such pod", nameOf(0), nameOf(1));
    if (allowed_[budgets[0]] <= 0) return nameOf(0) + " allows no eviction";
    const auto isCovered = [&](const PodInfo* other) { return contains(budgetsOf(*other->workload), budgets[0]); };
    if (std::ranges::count_if(down, isCovered) < allowed_[budgets[0]]) return std::nullopt;
    return nameOf(0) + " allows no more evictions while an evicted pod has no node";
  }

 private:
  const std::vector<std::size_t>& budgetsOf(const Workload& workload) {
    const auto [entry, isNew] = budgets_.try_emplace(&workload);
    if (isNew) entry->second = facts_.budgetsFor(workload);
    return entry->second;
  }

  const ClusterFacts& facts_;
  std::vector<std::int64_t> allowed_;
  std::unordered_map<const Workload*, std::vector<std::size_t>> budgets_;
};

// Adds a node like this one, cordons this one, evicts what the budgets allow as replacements come up, and removes it.
Drill replaceNode(NodeIndex node, ScalableSnapshot& snapshot, Evictions& evictions) {
  Drill drill{.kind = Drill::Kind::Upgrade,
              .target = snapshot.nodeGroups()[snapshot.originOf(node).nodeGroup].pool->name};
  const ClusterSnapshot::WhatIf undo(snapshot.cluster);
  snapshot.addTwinOf(node);
  closeNode(node, cordonTaint(), snapshot);
  std::vector<const PodInfo*> staying = snapshot.cluster[node].state.pods();
  std::erase_if(staying, [](const PodInfo* pod) { return !movesOn(*pod); });
  Relocation outcome;
  const auto relocateStranded = [&] {
    Relocation next = relocate(outcome.stranded, snapshot);
    next.grown.merge(outcome.grown);
    next.waits = next.waits || outcome.waits;
    outcome = std::move(next);
  };
  const auto evict = [&](const PodInfo* pod) {
    if (evictions.refusal(*pod, outcome.stranded)) return false;
    snapshot.cluster.move(*pod, kNoNode);
    outcome.stranded.push_back(&withVolumesAt(*pod, node, snapshot));
    return true;
  };
  while (std::erase_if(staying, evict) > 0) relocateStranded();
  if (!staying.empty()) {
    drill.strand(staying, snapshot.evaluation);
    drill.detail = fmt::format("the drain of {} hangs: {}", snapshot.cluster[node].name,
                               *evictions.refusal(*staying.front(), outcome.stranded));
    return drill;
  }
  snapshot.retire(node);
  if (!outcome.stranded.empty()) relocateStranded();
  drill.detail = outcome.stranded.empty() ? "with one surge node, "
                                          : fmt::format("once {} is replaced, ", snapshot.cluster[node].name);
  drill.conclude(outcome, snapshot);
  return drill;
}

}  // namespace

std::vector<Drill> upgradeDrills(ScalableSnapshot& snapshot, const std::vector<Pending>& pending, bool inFull) {
  Evictions evictions(snapshot, pending);
  const auto cannotBeDrained = [&](NodeIndex node) {
    return std::ranges::any_of(snapshot.cluster[node].state.pods(),
                               [&](const PodInfo* pod) { return movesOn(*pod) && evictions.refusal(*pod, {}); });
  };
  std::vector<Drill> drills;
  for (std::size_t nodeGroup = 0; nodeGroup < snapshot.nodeGroups().size(); ++nodeGroup) {
    std::vector<NodeIndex> nodes = nodesToTry(snapshot, nodeGroup, inFull);
    const std::vector<NodeIndex> all = snapshot.nodesOf(nodeGroup);
    if (const auto stuck = std::ranges::find_if(all, cannotBeDrained); stuck != all.end()) nodes = {*stuck};
    std::optional<Drill> worst;
    for (const NodeIndex node : nodes) {
      Drill one = replaceNode(node, snapshot, evictions);
      if (!worst || !one.survives || one.needsScaleUp) worst = std::move(one);
      if (!worst->survives) break;
    }
    if (worst && worst->survives) worst->qualify(sampleNote(snapshot, nodeGroup, inFull));
    if (worst) drills.push_back(std::move(*worst));
  }
  return drills;
}

}  // namespace podberth
