#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "rules/plan/node_templates.h"
#include "rules/plan/roster.h"
#include "rules/schedule/filters/shape_verdicts.h"

namespace podberth {

// A node that a pool can add.
struct NodeOption {
  std::size_t supply = 0;
  const NodeTemplate* model = nullptr;
  NodeState empty;  // but for its DaemonSets
  Vacancy vacancy;
  std::uint32_t look = 0;
  std::string zone;  // empty if it is not known
};

// Where one of a layout's nodes came from.
struct Origin {
  std::size_t supply = 0;
  const NodeOption* option = nullptr;     // null for a real Node
  std::string_view forcedBy;              // the filter that kept a pod off the nodes that still had room
  std::vector<const Tenant*> crowdedOut;  // DaemonSets' pods that found no place on it
};

// A node is added, or a pod is put on one.
struct Event {
  NodeIndex node = kNoNode;
  const Tenant* pod = nullptr;
};

// A cluster while it is planned: the evaluation's own, with pools that can grow. A Cluster::WhatIf undoes its changes
// too, and all are undone when it ends.
class Layout {
 public:
  static constexpr std::size_t kMostNewNodes = 20'000;

  // It starts from the real Nodes, and brings each pool within its bounds. Pods that lose their node join the roster.
  Layout(Evaluation& of, Roster& roster);
  Layout(const Layout&) = delete;
  Layout& operator=(const Layout&) = delete;
  ~Layout() = default;

  const std::vector<Supply>& supplies() const { return supplies_; }
  const std::deque<NodeOption>& options() const { return options_; }
  const Origin& originOf(NodeIndex node) const { return origins_[node]; }
  // Without those that are gone.
  std::vector<NodeIndex> nodesOf(std::size_t supply) const;
  std::size_t nodeCount() const;
  std::int64_t nodesIn(const NodeOption& option) const;
  std::string_view zoneOf(NodeIndex node) const;
  // All that came after the real Nodes and their Pods.
  const std::vector<Event>& history() const { return history_; }

  bool isBounded(std::size_t supply) const;
  bool mayAdd(const NodeOption& option) const;
  NodeIndex add(const NodeOption& option, std::string_view forcedBy = {});
  // A fresh copy of a node, whatever the pool's bounds.
  NodeIndex addTwinOf(NodeIndex node);
  void retire(NodeIndex node);
  void put(const Tenant& pod, NodeIndex node);
  // What the node's labels and taints mean to such a pod. Pods that differ only in size share it.
  ShapeVerdicts& verdictsFor(const Demand& demand);

  Evaluation& evaluation;
  Cluster& cluster;

 private:
  void gatherSupplies(const Roster& roster);
  NodeOption optionFor(std::size_t supply, NodeTemplate& model);
  void shrink(std::size_t supply, Roster& roster);
  void growToMinimum(std::size_t supply);
  void count(NodeIndex node, std::int64_t change);
  void startDaemon(const Tenant& daemon, NodeIndex node);

  // What a pool has now.
  struct Extent {
    std::map<std::string, std::int64_t, std::less<>> nodesByZone;
    Resources capacity;  // kept only if it has a ceiling
  };

  std::vector<Supply> supplies_;
  std::vector<Extent> extents_;
  std::deque<NodeOption> options_;
  std::deque<NodeTemplate> twinModels_;
  std::deque<NodeOption> twinOptions_;
  std::vector<Origin> origins_;
  std::vector<Event> history_;
  std::size_t realNodes_;
  std::map<const Demand*, ShapeVerdicts> verdicts_;
  std::unordered_map<const Demand*, ShapeVerdicts*> verdictsByDemand_;
  Cluster::WhatIf undo_;  // last, so that all else outlasts the undoing
};

}  // namespace podberth
