#include "rules/scheduler/preemption.h"

#include <algorithm>

namespace podberth {
namespace {

// As the scheduler does: take every pod of lower priority away, then put back as many as can stay.
std::optional<Preemption> preemptionOn(NodeIndex node, const PodInfo& pod, ClusterSnapshot& cluster) {
  std::vector<const PodInfo*> lower = cluster[node].state.pods();
  std::erase_if(lower, [&](const PodInfo* other) { return other->priority >= pod.priority; });
  if (lower.empty()) return std::nullopt;
  std::ranges::sort(lower, {}, [](const PodInfo* other) { return std::pair(-other->priority, other->name); });
  const ClusterSnapshot::WhatIf undo(cluster);
  for (const PodInfo* other : lower) cluster.move(*other, kNoNode);
  if (!FilterState(pod, cluster).admits(node)) return std::nullopt;
  Preemption preemption{node};
  for (const PodInfo* other : lower) {
    cluster.move(*other, node);
    if (FilterState(pod, cluster).admits(node)) continue;
    cluster.move(*other, kNoNode);
    preemption.victims.push_back(other);
  }
  return preemption;
}

// Evicting pods can only make room: it changes no label, and brings no companion or volume.
bool onlyPodsAreInTheWay(const FilterResult& fit) {
  using namespace refusal;
  const auto tooSmall = [](const Reason& reason) {
    return std::holds_alternative<Shortfall>(reason) && !std::get<Shortfall>(reason).used.isPositive();
  };
  return fit.onlyFor<Shortfall, TooManyPods, PortTaken, Skewed, Repelled, ClaimInUse, TooManyVolumes>() &&
         std::ranges::none_of(fit.reasons, tooSmall);
}

}  // namespace

std::optional<Preemption> preemptionFor(const PodInfo& pod, ClusterSnapshot& cluster) {
  if (!pod.pod->preempts || pod.priority <= cluster.podIndex().lowestPriority()) return std::nullopt;
  // The scheduler too looks at a sample of the nodes.
  constexpr std::size_t kMostTried = 100;
  FilterState filterState(pod, cluster);
  std::size_t tried = 0;
  const auto ranksLower = [&](const PodInfo* other) { return other->priority < pod.priority; };
  for (NodeIndex node = 0; node < cluster.size() && tried < kMostTried; ++node) {
    if (!onlyPodsAreInTheWay(filterState.on(node)) || std::ranges::none_of(cluster[node].state.pods(), ranksLower))
      continue;
    ++tried;
    if (auto found = preemptionOn(node, pod, cluster)) return found;
  }
  return std::nullopt;
}

}  // namespace podberth
