#include "rules/schedule/cluster.h"

namespace podberth {

std::vector<std::size_t> Reach::preferred() const {
  // The scheduler weighs PreferNoSchedule taints above node affinity, three to two.
  const auto score = [this](std::size_t pool) { return std::pair(!fits[pool].avoided, fits[pool].preference); };
  if (fitting.empty()) return {};
  const auto top = score(std::ranges::max(fitting, {}, score));
  std::vector<std::size_t> best = fitting;
  std::erase_if(best, [&](std::size_t pool) { return score(pool) < top; });
  if (best.size() == fitting.size() && (top.second == 0 || best.size() > 1)) best.clear();
  return best;
}

std::vector<std::size_t> Reach::onSpot() const {
  std::vector<std::size_t> spot = fitting;
  std::erase_if(spot, [this](std::size_t pool) { return !fits[pool].onSpot; });
  return spot;
}

Cluster::Cluster(const std::vector<Pool>& pools, const std::vector<const Workload*>& daemonSets) : pools_(&pools) {
  std::vector<Demand> demands;
  demands.reserve(daemonSets.size());
  for (const Workload* daemonSet : daemonSets) demands.emplace_back(*daemonSet->pod);
  for (const Pool& pool : pools) {
    std::vector<Resources>& taken = reserved_.emplace_back(pool.shapes.size());
    for (std::size_t i = 0; i < pool.shapes.size(); ++i) {
      const NodeShape& shape = pool.shapes[i];
      for (const NodeName& node : shape.nodes) nodeNames_.insert(node.name);
      for (const Taint& taint : shape.taints) addUnique(taints_, taint);
      // Only a DaemonSet that is sure to be on every such node may cost a pod its place.
      for (const Demand& demand : demands) {
        const Selection selection = select(demand.alternatives, shape);
        if (selection.isCertain() && selection.everyNode && fit(demand, shape).fits()) addTo(taken[i], demand.requests);
      }
    }
  }
}

const Reach& Cluster::reach(const Workload& workload) const {
  const Reach*& known = byPod_[workload.pod];
  if (known == nullptr) known = &reach(*workload.pod, workload.isDaemon());
  return *known;
}

const Reach& Cluster::reach(const Pod& pod, bool daemon) const {
  const Demand demand(pod);
  std::string key = placementKey(pod) + (daemon ? "\nD" : "\n");
  for (const auto& [resource, amount] : demand.requests)
    key.append(resource).append("=").append(amount.text()).append(",");
  const auto [entry, isNew] = byDemand_.try_emplace(std::move(key));
  Reach& found = entry->second;
  if (!isNew) return found;
  static const std::vector<Resources> kEmptyNodes;
  found.fits.reserve(pools_->size());
  for (std::size_t i = 0; i < pools_->size(); ++i) {
    found.fits.push_back(fit(demand, (*pools_)[i], daemon ? kEmptyNodes : reserved_[i]));
    if (found.fits.back().fits()) found.fitting.push_back(i);
  }
  return found;
}

Strings Cluster::namesOf(const std::vector<std::size_t>& indexes) const {
  Strings names;
  for (const std::size_t index : indexes) names.push_back((*pools_)[index].name);
  return names;
}

}  // namespace podberth
