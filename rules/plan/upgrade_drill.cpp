#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "rules/plan/drills.h"

namespace podberth {
namespace {

// What the disruption controller and the eviction API would say.
class Evictions {
 public:
  Evictions(const Layout& layout, const std::vector<Pending>& pending)
      : facts_(layout.cluster.facts()), allowed_(facts_.budgets().size()) {
    std::vector<std::int64_t> unhealthy(allowed_.size());
    for (NodeIndex node = 0; node < layout.cluster.size() && !allowed_.empty(); ++node) {
      for (const Tenant* pod : layout.cluster[node].state.pods()) {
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
  std::optional<std::string> refusal(const Tenant& pod, const std::vector<const Tenant*>& down) {
    const std::vector<std::size_t>& budgets = budgetsOf(*pod.workload);
    if (budgets.empty() || pod.workload->finishes) return std::nullopt;
    const auto nameOf = [&](std::size_t i) { return facts_.budgets()[budgets[i]]->title(); };
    if (budgets.size() > 1)
      return fmt::format("{} and {} select the same pod, and Kubernetes evicts no such pod", nameOf(0), nameOf(1));
    if (allowed_[budgets[0]] <= 0) return nameOf(0) + " allows no eviction";
    const auto isCovered = [&](const Tenant* other) { return contains(budgetsOf(*other->workload), budgets[0]); };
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
Drill replaceNode(NodeIndex node, Layout& layout, Evictions& evictions) {
  Drill drill{.kind = Drill::Kind::Upgrade, .target = layout.supplies()[layout.originOf(node).supply].pool->name};
  const Cluster::WhatIf undo(layout.cluster);
  layout.addTwinOf(node);
  closeNode(node, cordonTaint(), layout);
  std::vector<const Tenant*> staying = layout.cluster[node].state.pods();
  std::erase_if(staying, [](const Tenant* pod) { return !movesOn(*pod); });
  Relocation outcome;
  const auto relocateStranded = [&] {
    Relocation next = relocate(outcome.stranded, layout);
    next.grown.merge(outcome.grown);
    next.waits = next.waits || outcome.waits;
    outcome = std::move(next);
  };
  const auto evict = [&](const Tenant* pod) {
    if (evictions.refusal(*pod, outcome.stranded)) return false;
    layout.cluster.move(*pod, kNoNode);
    outcome.stranded.push_back(&withVolumesAt(*pod, node, layout));
    return true;
  };
  while (std::erase_if(staying, evict) > 0) relocateStranded();
  if (!staying.empty()) {
    drill.strand(staying, layout.evaluation);
    drill.detail = fmt::format("the drain of {} hangs: {}", layout.cluster[node].name,
                               *evictions.refusal(*staying.front(), outcome.stranded));
    return drill;
  }
  layout.retire(node);
  if (!outcome.stranded.empty()) relocateStranded();
  drill.detail = outcome.stranded.empty() ? "with one surge node, "
                                          : fmt::format("once {} is replaced, ", layout.cluster[node].name);
  drill.conclude(outcome, layout);
  return drill;
}

}  // namespace

std::vector<Drill> upgradeDrills(Layout& layout, const std::vector<Pending>& pending, bool inFull) {
  Evictions evictions(layout, pending);
  const auto cannotBeDrained = [&](NodeIndex node) {
    return std::ranges::any_of(layout.cluster[node].state.pods(),
                               [&](const Tenant* pod) { return movesOn(*pod) && evictions.refusal(*pod, {}); });
  };
  std::vector<Drill> drills;
  for (std::size_t supply = 0; supply < layout.supplies().size(); ++supply) {
    std::vector<NodeIndex> nodes = nodesToTry(layout, supply, inFull);
    const std::vector<NodeIndex> all = layout.nodesOf(supply);
    if (const auto stuck = std::ranges::find_if(all, cannotBeDrained); stuck != all.end()) nodes = {*stuck};
    std::optional<Drill> worst;
    for (const NodeIndex node : nodes) {
      Drill one = replaceNode(node, layout, evictions);
      if (!worst || !one.survives || one.needsScaleUp) worst = std::move(one);
      if (!worst->survives) break;
    }
    if (worst && worst->survives) worst->qualify(sampleNote(layout, supply, inFull));
    if (worst) drills.push_back(std::move(*worst));
  }
  return drills;
}

}  // namespace podberth
