#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "rules/model/object.h"
#include "rules/schedule/fit.h"

namespace podberth {

// Where one pod can go.
struct Reach {
  std::vector<Fit> fits;             // one for each pool
  std::vector<std::size_t> fitting;  // the pools that it fits
  // The fitting pools that score best, if they are not simply all of them.
  std::vector<std::size_t> preferred() const;
  // The fitting pools in which it can get a spot node.
  std::vector<std::size_t> onSpot() const;
};

// The pools, less what DaemonSets take from them. It remembers each answer, so it is for one thread.
class Cluster {
 public:
  // Both must outlive it.
  Cluster(const std::vector<Pool>& pools, const std::vector<const Workload*>& daemonSets);

  const std::vector<Pool>& pools() const { return *pools_; }
  const Reach& reach(const Workload& workload) const;
  // For a pod as a fix would leave it.
  const Reach& reach(const Pod& pod, bool daemon) const;
  // Whether a Node of this name is among the pools.
  bool hasNode(const std::string& name) const { return nodeNames_.contains(name); }
  // Every taint of any pool, once.
  const std::vector<Taint>& taints() const { return taints_; }
  Strings namesOf(const std::vector<std::size_t>& indexes) const;

 private:
  const std::vector<Pool>* pools_;
  std::vector<std::vector<Resources>> reserved_;
  std::vector<Taint> taints_;
  std::unordered_set<std::string_view> nodeNames_;
  mutable std::unordered_map<std::string, Reach> byDemand_;
  mutable std::unordered_map<PodPtr, const Reach*> byPod_;
};

}  // namespace podberth
