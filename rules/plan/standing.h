#pragma once

#include <vector>

#include "rules/schedule/evaluation.h"
#include "rules/schedule/fit.h"

namespace podberth {

// Nodes that refuse a pod for one reason.
struct Refusal {
  Reason reason;
  std::vector<NodeIndex> nodes;
  // Set if there were too many to tell apart: the reason is then this node's, and the others have one like it.
  NodeIndex example = kNoNode;
};

// How one pod stands with every node.
struct Standing {
  std::vector<NodeIndex> fits;
  std::vector<Refusal> refusals;
  Strings unchecked;
  // The nodes with the fewest reasons, one for each mix of reasons and the nearest first.
  std::vector<NodeIndex> nearMisses;
};

// Pods that the filters cannot tell apart.
struct WaitingPods {
  Tenant tenant;
  std::vector<const Workload*> pods;
};

// The Pods that have no node, and those whose Node a what-if has taken away.
class Queue {
 public:
  explicit Queue(Evaluation& evaluation);

  const std::vector<WaitingPods>& groups() const { return groups_; }
  // Judges the pod alone against the cluster as it stands. With `inFull`, refusals are never merged.
  Standing standingOf(const Tenant& pod, bool inFull = false);

 private:
  std::optional<Fit> withNominees(const Tenant& pod, NodeIndex node);

  Evaluation& evaluation_;
  std::vector<WaitingPods> groups_;
  std::map<NodeIndex, std::vector<const Tenant*>> nominees_;
};

// "needs 2 cpu; 1250m is free (the largest there: shop/web, 1500m)".
std::string describe(const Refusal& refusal, const Cluster& cluster);
Strings namesOf(const std::vector<NodeIndex>& nodes, const Cluster& cluster);

}  // namespace podberth
