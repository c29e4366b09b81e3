#include "rules/schedule/pools.h"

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

std::vector<bool> bestScoring(const std::vector<std::size_t>& fitting, const Fits& fits,
                              const std::vector<Pool>& pools) {
  // The scheduler weighs PreferNoSchedule taints above node affinity, three to two.
  const auto score = [&](std::size_t pool) {
    return std::tuple(!fits[pool].avoided, fits[pool].preference, pools[pool].weight);
  };
  std::vector<bool> best(fitting.size());
  if (fitting.empty()) return best;
  const auto top = score(std::ranges::max(fitting, {}, score));
  const bool allTie = std::ranges::count(fitting, top, score) == std::ssize(fitting);
  if (allTie && (std::get<1>(top) == 0 || fitting.size() > 1)) return best;
  for (std::size_t i = 0; i < fitting.size(); ++i) best[i] = score(fitting[i]) == top;
  return best;
}

}  // namespace

std::vector<std::size_t> Reach::preferred() const { return marked(fitting, isPreferred); }
std::vector<std::size_t> Reach::onSpot() const { return marked(fitting, isOnSpot); }

Reach Reach::keeping(const std::function<bool(std::size_t)>& passes) const {
  Reach fewer{demand, alone};
  for (std::size_t i = 0; i < fitting.size(); ++i) {
    if (!passes(fitting[i])) continue;
    fewer.fitting.push_back(fitting[i]);
    fewer.isPreferred.push_back(isPreferred[i]);
    fewer.isOnSpot.push_back(isOnSpot[i]);
  }
  return fewer;
}

Pools::Pools(const std::vector<Pool>& pools, const std::vector<Resolved>& daemonSets, const ClusterFacts& facts,
             Demands& demands)
    : pools_(&pools), demands_(&demands) {
  for (const Resolved& daemonSet : daemonSets)
    daemons_.push_back(tenantOf(daemonSet, daemonSet->object->name, facts, demands));
  // If they do not all fit, the higher priority wins. Among equals the smaller does, which leaves others more.
  std::ranges::stable_sort(daemons_, {},
                           [](const Tenant& one) { return std::pair(-one.priority, one.demand->amounts.cpu); });
  std::set<Taint> seen;
  for (const Pool& pool : pools) {
    std::vector<NodeState>& states = withDaemons_.emplace_back();
    for (const NodeShape& shape : pool.shapes) {
      for (const NodeName& node : shape.nodes) nodeNames_.insert(node.name);
      for (const Taint& taint : shape.taints) {
        if (seen.insert(taint).second) taints_.push_back(taint);
      }
      const NodeState empty(shape);
      NodeState& state = states.emplace_back(empty);
      // Only a DaemonSet that is sure to be on every such node may cost a pod its place.
      for (const Tenant& daemon : daemons_) {
        const Selection selection = select(daemon.demand->alternatives, shape);
        if (!selection.isCertain() || !selection.everyNode || !fit(*daemon.demand, empty).fits()) continue;
        if (fit(*daemon.demand, state).fits()) {
          state.add(daemon);
        } else {
          crowdsOutDaemonSet_ = true;
        }
      }
    }
  }
}

Fit Pools::bestFit(const Reach& reach, std::size_t pool, bool& onSpot) const {
  const auto rank = [](const Fit& one) {
    return std::tuple(one.reasons.size(), one.tight.has_value(), one.unchecked.size(), one.avoided, -one.preference);
  };
  std::optional<Fit> best;
  for (const NodeState& node : withDaemons_[pool]) {
    Fit one = reach.alone ? fit(*reach.demand, NodeState(node.shape())) : fit(*reach.demand, node);
    onSpot = onSpot || (one.fits() && node.shape().spot);
    if (!best || rank(one) < rank(*best)) best = std::move(one);
  }
  if (at(pool).maxNodes == 0) best->reasons.emplace_back(refusal::NoNodesAllowed{});
  return std::move(*best);
}

const Reach& Pools::reach(const Resolved& workload) {
  return reach(demands_->ofLasting(*workload.pod), workload->isDaemon());
}

const Reach& Pools::reach(const Demand& demand, bool alone) {
  const auto [entry, isNew] = reaches_.try_emplace({&demand, alone}, Reach{&demand, alone});
  Reach& found = entry->second;
  if (!isNew) return found;
  Fits fits;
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
  keep(found, std::make_shared<const Fits>(std::move(fits)));
  return found;
}

std::shared_ptr<const Fits> Pools::fits(const Reach& reach) {
  if (const auto known = recentFits_.find(&reach); known != recentFits_.end()) return known->second;
  auto fits = std::make_shared<Fits>();
  bool onSpot = false;
  for (std::size_t pool = 0; pool < pools_->size(); ++pool) fits->push_back(bestFit(reach, pool, onSpot));
  keep(reach, fits);
  return fits;
}

// Every reason for thousands of pools and thousands of demands would not fit in memory.
void Pools::keep(const Reach& reach, std::shared_ptr<const Fits> fits) {
  constexpr std::size_t kMostKept = 40'000;
  if (recentFits_.size() * pools_->size() > kMostKept) recentFits_.clear();
  recentFits_.emplace(&reach, std::move(fits));
}

Strings Pools::namesOf(const std::vector<std::size_t>& indexes) const {
  Strings names;
  for (const std::size_t index : indexes) names.push_back(at(index).name);
  return names;
}

}  // namespace podberth
