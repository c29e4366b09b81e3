#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <unordered_set>
#include <vector>

#include "rules/schedule/fit.h"

namespace podberth {

using Fits = std::vector<Fit>;  // one for each pool

// Which pools one demand fits. The reasons against the others are in Pools::fits.
struct Reach {
  const Demand* demand = nullptr;
  bool alone = false;  // judged with no DaemonSet in the way
  std::vector<std::size_t> fitting;
  std::vector<bool> isPreferred;  // these two run beside `fitting`
  std::vector<bool> isOnSpot;
  bool isTight = false;  // it fits, but nowhere at the low end of an estimated size

  // The fitting pools that score best, if they are not simply all of them.
  std::vector<std::size_t> preferred() const;
  // The fitting pools in which it can get a spot node.
  std::vector<std::size_t> onSpot() const;
  // With only those of the fitting pools that pass a further test.
  Reach keeping(const std::function<bool(std::size_t)>& passes) const;
};

// Judges pods against a node of each pool that holds nothing but its DaemonSets. It remembers its answers.
class Pools {
 public:
  // The pools, the facts and the demands must outlive it.
  Pools(const std::vector<Pool>& pools, const std::vector<Resolved>& daemonSets, const ClusterFacts& facts,
        Demands& demands);

  const std::vector<Pool>& all() const { return *pools_; }
  const Pool& at(std::size_t index) const { return (*pools_)[index]; }
  Strings namesOf(const std::vector<std::size_t>& indexes) const;
  // One for each of the pool's shapes, with the DaemonSets that are sure to be there.
  const std::vector<NodeState>& emptyNodesOf(std::size_t pool) const { return withDaemons_[pool]; }
  // Whether the DaemonSets of some pool do not all fit one node together.
  bool crowdsOutDaemonSet() const { return crowdsOutDaemonSet_; }
  // Whether a Node of this name is among the pools.
  bool hasNode(const std::string& name) const { return nodeNames_.contains(name); }
  // Every taint of any pool, once.
  const std::vector<Taint>& taints() const { return taints_; }

  const Reach& reach(const Resolved& workload);
  // For a pod as a fix would leave it.
  const Reach& reach(const Pod& pod, bool alone) { return reach(demands_->of(pod), alone); }
  // The demand must be one that the table of demands keeps.
  const Reach& reach(const Demand& demand, bool alone);
  std::shared_ptr<const Fits> fits(const Reach& reach);

 private:
  // A pool fits if any of its shapes does.
  Fit bestFit(const Reach& reach, std::size_t pool, bool& onSpot) const;
  void keep(const Reach& reach, std::shared_ptr<const Fits> fits);

  const std::vector<Pool>* pools_;
  Demands* demands_;
  std::deque<Tenant> daemons_;
  std::vector<std::vector<NodeState>> withDaemons_;  // by pool and shape
  bool crowdsOutDaemonSet_ = false;
  std::vector<Taint> taints_;
  std::unordered_set<std::string_view> nodeNames_;
  std::map<std::pair<const Demand*, bool>, Reach> reaches_;
  std::map<const Reach*, std::shared_ptr<const Fits>> recentFits_;
};

}  // namespace podberth
