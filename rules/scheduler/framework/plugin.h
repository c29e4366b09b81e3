#pragma once

#include <memory>

#include "rules/scheduler/framework/filter_result.h"
#include "rules/scheduler/snapshot/cluster_snapshot.h"

namespace podberth {

class NodeClassCache;

// What a plugin may use while it prepares for one pod.
struct CycleState {
  const PodTraits& pod;
  ClusterSnapshot& cluster;
  NodeClassCache& nodeClasses;
  Strings& unchecked;  // the plugin adds whatever the input leaves open on every node
};

// What a plugin has worked out for one pod, such as the number of matching pods in each zone.
class PreparedFilter {
 public:
  virtual ~PreparedFilter() = default;

  virtual void filter(NodeIndex node, FilterResult& fit) const = 0;
  // Updates the counts after a pod with the same traits has been put on a node.
  virtual void addPod(const PodInfo& /*replica*/) {}
};

// The `preFilter` of a plugin that only concerns pods with claims.
template <class Filter>
std::unique_ptr<PreparedFilter> prepareForClaims(const CycleState& state) {
  return state.pod.mounts.empty() ? nullptr : std::make_unique<Filter>(state);
}

// One of kube-scheduler's plugins. It sets the hook that reads the least, and adds every reason that it finds.
struct Plugin {
  // Reads only labels and taints, so its result is shared by all the nodes of a class.
  void (*filterShape)(const PodRequirements&, const NodeShape&, FilterResult&) = nullptr;
  // Reads one node and the pods on it.
  void (*filterNode)(const PodRequirements&, const NodeInfo&, FilterResult&) = nullptr;
  // Reads the whole cluster, once for each pod. Returns null if the pod gives it nothing to check.
  std::unique_ptr<PreparedFilter> (*preFilter)(const CycleState&) = nullptr;

  bool decidesPoolFit = false;  // `filterNode` also runs on a pool's empty node, as every `filterShape` does
  bool readsClaims = false;     // `preFilter` runs again for each replica that has claims
};

}  // namespace podberth
