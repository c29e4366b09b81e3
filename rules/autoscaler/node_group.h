#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "rules/evaluation/evaluation.h"

namespace podberth {

// A node that could be added.
struct NodeTemplate {
  NodeShape shape;
  std::vector<PodInfo> daemons;  // that would start on it
  std::string likeNode;          // the real Node that it is modelled on, if any

  // With its DaemonSets' pods.
  NodeIndex addTo(ClusterSnapshot& cluster, std::string name) const;
};

// A pool, as something that can grow.
struct NodeGroup {
  const Pool* pool = nullptr;
  std::int64_t nodes = 0;               // that it has now
  std::vector<NodeTemplate> templates;  // one for each zone and size

  // A dump shows how large a pool is, not how large it may become.
  std::optional<std::int64_t> most() const { return pool->isObserved() ? std::nullopt : pool->maxNodes; }
  bool isFull() const { return most() && nodes >= *most(); }
  // Whether a file says which zones it has. Otherwise only those of its present Nodes are known.
  bool namesZones() const { return !pool->isObserved() && !pool->shapes.front().zones().empty(); }
  // It is only a Node that no label ties to a pool.
  bool isLoneNode() const { return pool->isObserved() && templates.front().likeNode == pool->name; }
};

// Healthy, and with a name that no pod asks for.
NodeShape renewed(NodeShape shape);
// Whether the DaemonSet is taken to have a pod on such a node, which runs Linux on amd64 unless it says otherwise.
bool runsOn(const PodInfo& daemon, const NodeShape& shape);

// `members` are its real Nodes. With `pods`, its templates settle the machine and the varying labels that those mind.
NodeGroup nodeGroupOf(const Pool& pool, const std::vector<const Pool*>& members, Evaluation& evaluation,
                      const std::vector<const PodTraits*>* pods = nullptr);
// One for each pool of the fleet. As the autoscalers do, it models a new node on the pool's Nodes if there are any.
std::vector<NodeGroup> nodeGroupsOf(Evaluation& evaluation);

}  // namespace podberth
