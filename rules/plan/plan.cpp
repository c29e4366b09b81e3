#include "rules/plan/plan.h"

namespace podberth {

Plan::Plan(Evaluation& evaluation, const PlanRequest& request)
    : packing(evaluation, request.scale, Packing::Aim::FewestNodes) {
  ScalableSnapshot& snapshot = packing.snapshot();
  nodes = static_cast<std::int64_t>(snapshot.nodeCount());
  lowerBound = packing.lowerBound();
  const std::vector<std::int64_t> wanted = packing.nodesWanted();
  for (std::size_t nodeGroup = 0; nodeGroup < wanted.size(); ++nodeGroup) {
    pools.emplace_back(usageOf(snapshot, nodeGroup)).nodesWanted = wanted[nodeGroup];
    pods += pools.back().pods;
  }
  pending = pendingOf(packing);
  caveats = caveatsOf(*this, request.scale);
  if (request.howMany) headroom = headroomFor(*request.howMany, request.scale.countOf(*request.howMany), snapshot);
  if (!request.withDrills) return;
  const auto add = [this](std::vector<Drill> more) { std::ranges::move(more, std::back_inserter(drills)); };
  add(nodeDrills(snapshot, request.inFull.contains(Drill::Kind::Node)));
  add(zoneDrills(snapshot));
  add(upgradeDrills(snapshot, pending, request.inFull.contains(Drill::Kind::Upgrade)));
  add(rolloutDrills(snapshot));
}

std::int64_t Plan::pendingPods() const {
  std::int64_t count = 0;
  for (const Pending& one : pending) count += one.pods;
  return count;
}

std::int64_t Plan::addresses() const {
  std::int64_t count = 0;
  for (const PoolUsage& pool : pools) count += pool.addresses;
  return count;
}

std::optional<Quantity> Plan::monthlyCost() const {
  std::optional<Quantity> total;
  for (const PoolUsage& pool : pools) {
    if (!pool.monthlyCost && !pool.nodes.empty()) return std::nullopt;
    if (pool.monthlyCost) total = total.value_or(Quantity()) + *pool.monthlyCost;
  }
  return total;
}

}  // namespace podberth
