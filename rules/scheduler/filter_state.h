#pragma once

#include "rules/scheduler/plugins/pod_affinity.h"
#include "rules/scheduler/plugins/pod_anti_affinity.h"
#include "rules/scheduler/plugins/topology_spread.h"
#include "rules/scheduler/plugins/volume_binding.h"
#include "rules/scheduler/plugins/volume_use.h"

namespace podberth {

// One pod against every filter, for any node of a cluster. It holds what the filters prepare once for each pod, so it
// is good only until the cluster changes.
class FilterState {
 public:
  // The pod is not on a node. Both must outlive it, and the pod must outlive the reasons too.
  // `shared` saves work over many trials of pods that ask the same of a node's labels and taints.
  FilterState(const PodTraits& pod, ClusterSnapshot& cluster, NodeClassCache* shared = nullptr);
  FilterState(const FilterState&) = delete;
  FilterState& operator=(const FilterState&) = delete;
  ~FilterState() = default;

  // Every reason. The result lasts until the next call.
  const FilterResult& on(NodeIndex node);
  // Stops at the first.
  bool admits(NodeIndex node);
  // What the latest call of either found.
  const FilterResult& latest() const { return fit_; }
  // Keeps it good after a pod with the same traits has been put on a node. If they have volumes, turnTo must follow.
  void notePlaced(const PodInfo& twin);
  // Goes on with a pod that differs only in its claims, and that must outlive it too.
  void turnTo(const PodTraits& twin);
  // What could not be settled for any node.
  const Strings& unchecked() const { return unchecked_; }

 private:
  void run(NodeIndex node, bool exhaustive);

  const PodTraits& pod_;
  ClusterSnapshot& cluster_;
  Strings unchecked_;
  NodeClassCache ownShapes_;
  NodeClassCache& shapes_;
  TopologySpreadFilter spread_;
  PodAffinityFilter affinity_;
  PodAntiAffinityFilter antiAffinity_;
  VolumeBindingFilter volumes_;
  std::optional<VolumeUseFilter> volumeUse_;
  FilterResult fit_;
};

// What a FilterState would weigh of this pod, and an empty node of a pool cannot settle.
Strings uncheckedOnEmptyNode(const Pod& pod);

}  // namespace podberth
