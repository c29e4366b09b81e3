#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "rules/scheduler/snapshot/node_info.h"
#include "rules/scheduler/snapshot/pod_index.h"

namespace podberth {

struct ClusterNode {
  NodeInfo state;
  std::string name;
  bool isNew = false;  // simulated, with a hostname of its own
  const CsiNode* drivers = nullptr;
};

// The few facts that a scan of all nodes reads, kept in one array for speed.
struct NodeSummary {
  FreeResources freeResources;
  std::uint32_t nodeClass = 0;  // shared by nodes that differ only in name, and by real Nodes that also differ in size
  bool isGone = false;
};

// How one label divides the nodes into domains, which are numbered from 0.
class Topology {
 public:
  static constexpr std::size_t kAbsent = std::numeric_limits<std::size_t>::max();  // the node lacks the label
  static constexpr std::size_t kUnknown = kAbsent - 1;                             // its pool does not say

  static bool isDomain(std::size_t domain) { return domain < kUnknown; }
  std::size_t domainOf(NodeIndex node) const { return domains_[node]; }
  std::string_view nameOf(std::size_t domain) const { return names_[domain]; }
  std::size_t size() const { return names_.size(); }

 private:
  friend class ClusterSnapshot;
  std::size_t find(const ClusterNode& node, const std::string& key);

  std::vector<std::size_t> domains_;
  std::deque<std::string> names_;
  std::unordered_map<std::string_view, std::size_t> numbers_;
};

// Nodes with pods on them. It can be changed, to ask what would happen, and changed back.
class ClusterSnapshot {
 public:
  // Undoes every change that is made while it lives.
  class WhatIf {
   public:
    explicit WhatIf(ClusterSnapshot& cluster);
    ~WhatIf();
    WhatIf(const WhatIf&) = delete;
    WhatIf& operator=(const WhatIf&) = delete;

    // Keeps the changes so far, until an enclosing WhatIf undoes them.
    void keep() { mark_ = cluster_.journal_.size(); }

   private:
    ClusterSnapshot& cluster_;
    std::size_t mark_;
  };

  explicit ClusterSnapshot(const ClusterFacts& facts) : facts_(&facts), pods_(facts) {}

  const ClusterFacts& facts() const { return *facts_; }
  std::size_t size() const { return nodes_.size(); }
  const ClusterNode& operator[](NodeIndex node) const { return nodes_[node]; }
  const std::vector<NodeSummary>& summaries() const { return summaries_; }
  // Node classes are numbered from 0, and remain when their nodes are removed.
  std::uint32_t nodeClassOf(const NodeShape& shape);
  const std::vector<const NodeShape*>& nodeClasses() const { return classShapes_; }
  // A real Node by its name, or kNoNode.
  NodeIndex find(std::string_view name) const;
  const Topology& topology(const std::string& key);
  PodIndex& podIndex() { return pods_; }

  // In both, the shape must outlive the node. Real Nodes come first, before any what-if.
  void addRealNode(const NodeShape& shape);
  NodeIndex addNewNode(const NodeShape& shape, std::string name);
  // Gives a node other labels or taints.
  void reshape(NodeIndex node, NodeShape shape);
  // Takes a node away. Its pods are left with none.
  void retire(NodeIndex node);
  // The pod is on no node until it is moved to one.
  const PodInfo& addPod(PodInfo podInfo) { return pods_.add(std::move(podInfo)); }
  // The pod must come from addPod. kNoNode takes it off its node.
  void move(const PodInfo& podInfo, NodeIndex to);
  // Registers how to undo a change to the caller's own state, when the current WhatIf ends.
  void remember(std::function<void()> undo);

 private:
  void append(ClusterNode node);
  void setShape(NodeIndex node, const NodeShape& shape);
  void charge(NodeIndex node, const PodInfo& podInfo, std::int64_t sign);

  const ClusterFacts* facts_;
  std::deque<ClusterNode> nodes_;
  std::unordered_map<std::string_view, NodeIndex> realNodes_;
  std::deque<NodeShape> reshaped_;
  std::vector<NodeSummary> summaries_;
  std::map<NodeShape, std::uint32_t> nodeClasses_;
  std::vector<const NodeShape*> classShapes_;
  std::map<std::string, Topology> topologies_;
  PodIndex pods_;
  std::vector<std::function<void()>> journal_;
  int whatIfs_ = 0;
};

}  // namespace podberth
