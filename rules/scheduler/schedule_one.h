#pragma once

#include <array>
#include <memory>

#include "rules/scheduler/plugins/registry.h"

namespace podberth {

// Runs every plugin for one pod, on any node of a cluster. It holds what the plugins have prepared, so it is valid
// only until the cluster changes.
class FilterState {
 public:
  // The pod is not on a node. Both must outlive it, and the pod must outlive the reasons too.
  // `shared` saves work over many pods that ask the same of a node's labels and taints.
  FilterState(const PodTraits& pod, ClusterSnapshot& cluster, NodeClassCache* shared = nullptr);
  FilterState(const FilterState&) = delete;
  FilterState& operator=(const FilterState&) = delete;
  ~FilterState() = default;

  // Finds every reason against the node. The result lasts until the next call.
  const FilterResult& on(NodeIndex node) { return run(node, true); }
  // Stops at the first plugin that refuses the node.
  bool admits(NodeIndex node) { return !cluster_.summaries()[node].isGone && run(node, false).fits(); }
  // What the latest call of either found.
  const FilterResult& latest() const { return fit_; }
  // Keeps it valid after a pod with the same traits has been put on a node. If they have claims, turnTo must follow.
  void addPod(const PodInfo& replica);
  // Goes on with a pod that differs only in its claims, and that must outlive it too.
  void turnTo(const PodTraits& replica);
  // What the input leaves open on every node.
  const Strings& unchecked() const { return unchecked_; }

 private:
  const FilterResult& run(NodeIndex node, bool exhaustive);

  const PodRequirements& requirements_;
  ClusterSnapshot& cluster_;
  Strings unchecked_;
  NodeClassCache ownClasses_;
  NodeClassCache& nodeClasses_;
  std::array<std::unique_ptr<PreparedFilter>, kPlugins.size()> prepared_;
  FilterResult fit_;
};

// Picks a node for the pod: the first that passes every plugin, other than the one named `except`. Else kNoNode.
NodeIndex scheduleOne(const PodTraits& pod, ClusterSnapshot& cluster, std::string_view except);

// What the plugins would check of this pod in a cluster, and cannot on an empty node of a pool.
Strings uncheckedOnEmptyNode(const Pod& pod);

}  // namespace podberth
