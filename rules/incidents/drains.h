#pragma once

#include "rules/autoscaler/node_group.h"
#include "rules/incidents/problem.h"

namespace podberth::incidents {

// One thing that keeps a node, or holds up its drain.
struct Obstacle {
  std::string_view cause;
  std::string detail;
  Strings pods;
  Strings changes;  // that would together clear it; none if no small one would
};
using Obstacles = std::vector<Obstacle>;

// A pod that no other node would take.
struct StrandedPod {
  const PodInfo* pod;
  std::string example;  // what one of the nodes that came nearest has against it
};
using StrandedPods = std::vector<StrandedPod>;

// Works out what would come of emptying a node.
class Drainer {
 public:
  explicit Drainer(const Inquest& inquest);

  // The PodDisruptionBudgets that refuse an eviction now, from among `pods`.
  Obstacles budgetsAgainst(const std::vector<const PodInfo*>& pods);
  // Takes the node away, and moves its pods to the others. Returns the first few that fit none.
  // Call it within a ClusterSnapshot::WhatIf.
  StrandedPods evacuate(NodeIndex node);
  // The same, undone.
  StrandedPods strandedBy(NodeIndex node);
  static Obstacle noRoomFor(const StrandedPods& stranded);
  // `stranded` is the result of strandedBy.
  Obstacles drainBlocksOf(NodeIndex node, StrandedPods stranded);

  void findBlockedDrains(Problems& problems);

 private:
  struct Budget {
    std::int64_t healthy = 0;
    std::int64_t needed = 0;
    std::int64_t allowed = 0;
    bool letsUnreadyGo = false;
    Strings unready;  // in words
  };

  const Budget& budgetAt(std::size_t index);
  Obstacle obstacleOf(std::size_t budget);
  void addFinalizers(const std::string& node, Obstacles& obstacles) const;
  bool fitsNewNode(const PodInfo& pod);

  const Inquest& inquest_;
  ClusterSnapshot& cluster_;
  std::vector<Budget> budgets_;
  std::optional<std::vector<NodeGroup>> nodeGroups_;
  NodeIndex next_ = 0;  // where the search for room goes on, as the autoscaler's does
};

// Those that an eviction would have to move.
std::vector<const PodInfo*> evictablePodsOn(const ClusterNode& node);

}  // namespace podberth::incidents
