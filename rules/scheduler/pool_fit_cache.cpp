#include "rules/scheduler/pool_fit_cache.h"

#include <set>

namespace podberth {
namespace {

std::vector<std::size_t> marked(const std::vector<std::size_t>& pools, const std::vector<bool>& marks) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < pools.size(); ++i) {
    if (marks[i]) found.push_back(pools[i]);
  }
  return found;
}

std::vector<bool> bestScoring(const std::vector<std::size_t>& fitting, const FilterResults& fits,
                              const std::vector<Pool>& pools) {
  const auto rank = [&](std::size_t pool) { return std::pair(fits[pool].rank(), -pools[pool].weight); };
  std::vector<bool> best(fitting.size());
  if (fitting.empty()) return best;
  const auto top = rank(std::ranges::min(fitting, {}, rank));
  const bool allTie = std::ranges::count(fitting, top, rank) == std::ssize(fitting);
  if (allTie && (top.first.negatedPreference == 0 || fitting.size() > 1)) return best;
  for (std::size_t i = 0; i < fitting.size(); ++i) best[i] = rank(fitting[i]) == top;
  return best;
}

}  // namespace

std::vector<std::size_t> FeasiblePools::preferred() const { return marked(fitting, isPreferred); }
std::vector<std::size_t> FeasiblePools::onSpot() const { return marked(fitting, isOnSpot); }

FeasiblePools FeasiblePools::keeping(const std::function<bool(std::size_t)>& passes) const {
  FeasiblePools fewer{requirements, alone};
  for (std::size_t i = 0; i < fitting.size(); ++i) {
    if (!passes(fitting[i])) continue;
    fewer.fitting.push_back(fitting[i]);
    fewer.isPreferred.push_back(isPreferred[i]);
    fewer.isOnSpot.push_back(isOnSpot[i]);
  }
  return fewer;
}

PoolFitCache::PoolFitCache(const std::vector<Pool>& pools, const std::vector<EffectiveWorkload>& daemonSets,
                           const ClusterFacts& facts, RequirementsTable& requirementsTable)
    : pools_(&pools),
      requirementsTable_(&requirementsTable),
      daemons_(daemonPodsOf(daemonSets, facts, requirementsTable)) {
  std::set<Taint> seen;
  for (const Pool& pool : pools) {
    std::vector<NodeInfo>& states = withDaemons_.emplace_back();
    for (const NodeShape& shape : pool.shapes) {
      for (const NodeName& node : shape.nodes) nodeNames_.insert(node.name);
      for (const Taint& taint : shape.taints) {
        if (seen.insert(taint).second) taints_.push_back(taint);
      }
      const NodeInfo empty(shape);
      std::vector<const PodInfo*> sure;
      // Only a DaemonSet that is sure to be on every such node may cost a pod its place.
      for (const PodInfo& daemon : daemons_) {
        const Selection selection = select(daemon.requirements->alternatives, shape);
        if (selection.isCertain() && selection.everyNode && fit(*daemon.requirements, empty).fits())
          sure.push_back(&daemon);
      }
      if (states.emplace_back(nodeWithDaemons(shape, sure)).pods().size() < sure.size()) crowdsOutDaemonSet_ = true;
    }
  }
}

FilterResult PoolFitCache::bestFit(const FeasiblePools& feasible, std::size_t pool, bool& onSpot) const {
  const auto rank = [](const FilterResult& one) {
    return std::tuple(one.reasons.size(), one.tight.has_value(), one.unchecked.size(), one.rank());
  };
  std::optional<FilterResult> best;
  for (const NodeInfo& node : withDaemons_[pool]) {
    FilterResult one =
        feasible.alone ? fit(*feasible.requirements, NodeInfo(node.shape())) : fit(*feasible.requirements, node);
    onSpot = onSpot || (one.fits() && node.shape().spot);
    if (!best || rank(one) < rank(*best)) best = std::move(one);
  }
  if (at(pool).maxNodes == 0) best->reasons.emplace_back(refusal::NoNodesAllowed{});
  return std::move(*best);
}

const FeasiblePools& PoolFitCache::feasible(const EffectiveWorkload& workload) {
  return feasible(requirementsTable_->ofLasting(*workload.pod), workload->isDaemon());
}

const FeasiblePools& PoolFitCache::feasible(const PodRequirements& requirements, bool alone) {
  const auto [entry, isNew] = feasible_.try_emplace({&requirements, alone}, FeasiblePools{&requirements, alone});
  FeasiblePools& found = entry->second;
  if (!isNew) return found;
  FilterResults fits;
  fits.reserve(pools_->size());
  for (std::size_t pool = 0; pool < pools_->size(); ++pool) {
    bool onSpot = false;
    if (!fits.emplace_back(bestFit(found, pool, onSpot)).fits()) continue;
    found.fitting.push_back(pool);
    found.isOnSpot.push_back(onSpot);
  }
  found.fitting.shrink_to_fit();
  found.isTight = !found.fitting.empty() &&
                  std::ranges::all_of(found.fitting, [&](std::size_t pool) { return fits[pool].tight.has_value(); });
  found.isPreferred = bestScoring(found.fitting, fits, *pools_);
  keep(found, std::make_shared<const FilterResults>(std::move(fits)));
  return found;
}

std::shared_ptr<const FilterResults> PoolFitCache::fits(const FeasiblePools& feasible) {
  if (const auto known = recentFits_.find(&feasible); known != recentFits_.end()) return known->second;
  auto fits = std::make_shared<FilterResults>();
  bool onSpot = false;
  for (std::size_t pool = 0; pool < pools_->size(); ++pool) fits->push_back(bestFit(feasible, pool, onSpot));
  keep(feasible, fits);
  return fits;
}

// Every reason for thousands of pools and thousands of pods would not fit in memory.
void PoolFitCache::keep(const FeasiblePools& feasible, std::shared_ptr<const FilterResults> fits) {
  constexpr std::size_t kMostKept = 40'000;
  if (recentFits_.size() * pools_->size() > kMostKept) recentFits_.clear();
  recentFits_.emplace(&feasible, std::move(fits));
}

Strings PoolFitCache::namesOf(const std::vector<std::size_t>& indexes) const {
  Strings names;
  for (const std::size_t index : indexes) names.push_back(at(index).name);
  return names;
}

}  // namespace podberth
