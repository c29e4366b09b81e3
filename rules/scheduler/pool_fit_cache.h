#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_set>
#include <vector>

#include "rules/scheduler/daemon_sets.h"

namespace podberth {

using FilterResults = std::vector<FilterResult>;  // one for each pool

// The pools that pods with these requirements fit. The reasons against the others are in PoolFitCache::fits.
struct FeasiblePools {
  const PodRequirements* requirements = nullptr;
  bool alone = false;  // judged with no DaemonSet in the way
  std::vector<std::size_t> fitting;
  std::vector<bool> isPreferred;  // this and the next have an entry for each of `fitting`
  std::vector<bool> isOnSpot;
  bool isTight = false;  // it fits, but nowhere at the low end of an estimated size

  // The fitting pools that score best, if they are not simply all of them.
  std::vector<std::size_t> preferred() const;
  // The fitting pools in which it can get a spot node.
  std::vector<std::size_t> onSpot() const;
  // With only those of the fitting pools that pass a further test.
  FeasiblePools keeping(const std::function<bool(std::size_t)>& passes) const;
};

// Judges pods against a node of each pool that holds nothing but its DaemonSets. It remembers its answers.
class PoolFitCache {
 public:
  // The pools, the facts and the table must outlive it.
  PoolFitCache(const std::vector<Pool>& pools, const std::vector<EffectiveWorkload>& daemonSets,
               const ClusterFacts& facts, RequirementsTable& requirementsTable);

  const std::vector<Pool>& all() const { return *pools_; }
  const Pool& at(std::size_t index) const { return (*pools_)[index]; }
  Strings namesOf(const std::vector<std::size_t>& indexes) const;
  // One for each of the pool's shapes, with the DaemonSets that are sure to be there.
  const std::vector<NodeInfo>& emptyNodesOf(std::size_t pool) const { return withDaemons_[pool]; }
  // Whether the DaemonSets of some pool do not all fit one node together.
  bool crowdsOutDaemonSet() const { return crowdsOutDaemonSet_; }
  // Whether a Node of this name is among the pools.
  bool hasNode(const std::string& name) const { return nodeNames_.contains(name); }
  // Every taint of any pool, once.
  const std::vector<Taint>& taints() const { return taints_; }

  const FeasiblePools& feasible(const EffectiveWorkload& workload);
  // For a pod as a fix would leave it.
  const FeasiblePools& feasible(const Pod& pod, bool alone) { return feasible(requirementsTable_->of(pod), alone); }
  // The requirements must come from the RequirementsTable.
  const FeasiblePools& feasible(const PodRequirements& requirements, bool alone);
  std::shared_ptr<const FilterResults> fits(const FeasiblePools& feasible);

 private:
  // A pool fits if any of its shapes does.
  FilterResult bestFit(const FeasiblePools& feasible, std::size_t pool, bool& onSpot) const;
  void keep(const FeasiblePools& feasible, std::shared_ptr<const FilterResults> fits);

  const std::vector<Pool>* pools_;
  RequirementsTable* requirementsTable_;
  std::vector<PodInfo> daemons_;
  std::vector<std::vector<NodeInfo>> withDaemons_;  // by pool and shape
  bool crowdsOutDaemonSet_ = false;
  std::vector<Taint> taints_;
  std::unordered_set<std::string_view> nodeNames_;
  std::map<std::pair<const PodRequirements*, bool>, FeasiblePools> feasible_;
  std::map<const FeasiblePools*, std::shared_ptr<const FilterResults>> recentFits_;
};

}  // namespace podberth
