#include "rules/scheduler/snapshot/cluster_snapshot.h"

namespace podberth {

std::size_t Topology::find(const ClusterNode& node, const std::string& key) {
  const NodeShape& shape = node.state.shape();
  const std::string* value = valueOf(shape.labels, key);
  if (key == kHostnameLabel && node.isNew) {
    value = &node.name;
  } else if (key == kHostnameLabel && shape.isObserved() && shape.nodes.front().hostname) {
    value = &*shape.nodes.front().hostname;
  }
  if (value == nullptr) return mayHaveUnlistedLabel(shape, key) ? kUnknown : kAbsent;
  if (const auto known = numbers_.find(*value); known != numbers_.end()) return known->second;
  return numbers_.emplace(names_.emplace_back(*value), numbers_.size()).first->second;
}

ClusterSnapshot::WhatIf::WhatIf(ClusterSnapshot& cluster) : cluster_(cluster), mark_(cluster.journal_.size()) {
  ++cluster_.whatIfs_;
}

ClusterSnapshot::WhatIf::~WhatIf() {
  // Undoing is itself a change, and must not be remembered.
  const int open = std::exchange(cluster_.whatIfs_, 0);
  for (; cluster_.journal_.size() > mark_; cluster_.journal_.pop_back()) cluster_.journal_.back()();
  cluster_.whatIfs_ = open - 1;
}

void ClusterSnapshot::remember(std::function<void()> undo) {
  if (whatIfs_ > 0) journal_.push_back(std::move(undo));
}

const Topology& ClusterSnapshot::topology(const std::string& key) {
  const auto [entry, isNew] = topologies_.try_emplace(key);
  Topology& topology = entry->second;
  if (!isNew) return topology;
  for (const ClusterNode& node : nodes_) topology.domains_.push_back(topology.find(node, key));
  return topology;
}

std::uint32_t ClusterSnapshot::nodeClassOf(const NodeShape& shape) {
  std::optional<NodeShape> nameless;
  if (shape.isObserved()) {
    nameless.emplace(shape).nodes = {NodeName()};
    nameless->size.clear();
  }
  const auto [entry, isNew] = nodeClasses_.try_emplace(nameless ? *nameless : shape, nodeClasses_.size());
  if (isNew) classShapes_.push_back(&entry->first);
  return entry->second;
}

NodeIndex ClusterSnapshot::find(std::string_view name) const {
  const auto found = realNodes_.find(name);
  return found != realNodes_.end() ? found->second : kNoNode;
}

void ClusterSnapshot::append(ClusterNode node) {
  summaries_.push_back({node.state.freeResources(), nodeClassOf(node.state.shape())});
  const ClusterNode& kept = nodes_.emplace_back(std::move(node));
  for (auto& [key, topology] : topologies_) topology.domains_.push_back(topology.find(kept, key));
}

void ClusterSnapshot::addRealNode(const NodeShape& shape) {
  const std::string& name = shape.nodes.front().name;
  if (realNodes_.emplace(name, nodes_.size()).second)
    append({.state = NodeInfo(shape), .name = name, .drivers = facts_->find<CsiNode>({}, {"CSINode", name})});
}

NodeIndex ClusterSnapshot::addNewNode(const NodeShape& shape, std::string name) {
  append({.state = NodeInfo(shape), .name = std::move(name), .isNew = true});
  remember([this] {
    nodes_.pop_back();
    summaries_.pop_back();
    for (auto& [key, topology] : topologies_) topology.domains_.pop_back();
  });
  return nodes_.size() - 1;
}

void ClusterSnapshot::reshape(NodeIndex node, NodeShape shape) {
  remember([this, node, old = &nodes_[node].state.shape()] {
    setShape(node, *old);
    reshaped_.pop_back();
  });
  setShape(node, reshaped_.emplace_back(std::move(shape)));
}

void ClusterSnapshot::setShape(NodeIndex node, const NodeShape& shape) {
  ClusterNode& changed = nodes_[node];
  const NodeInfo old = std::exchange(changed.state, NodeInfo(shape));
  for (const PodInfo* podInfo : old.pods()) changed.state.add(*podInfo);
  summaries_[node] = {changed.state.freeResources(), nodeClassOf(shape), summaries_[node].isGone};
  for (auto& [key, topology] : topologies_) topology.domains_[node] = topology.find(changed, key);
}

void ClusterSnapshot::retire(NodeIndex node) {
  while (!nodes_[node].state.pods().empty()) move(*nodes_[node].state.pods().back(), kNoNode);
  summaries_[node].isGone = true;
  remember([this, node] { summaries_[node].isGone = false; });
}

void ClusterSnapshot::charge(NodeIndex node, const PodInfo& podInfo, std::int64_t sign) {
  FreeResources& left = summaries_[node].freeResources;
  const Amounts& each = podInfo.requirements->amounts;
  const Amounts change = sign > 0 ? each : Amounts() - each;
  // A provider's own agent takes room that was set aside for it.
  left = podInfo.workload->isDaemon() ? nodes_[node].state.freeResources()
                                      : FreeResources{left.sure - change, left.most - change};
}

void ClusterSnapshot::move(const PodInfo& podInfo, NodeIndex to) {
  remember([this, &podInfo, from = podInfo.node] { move(podInfo, from); });
  if (podInfo.node != kNoNode) {
    nodes_[podInfo.node].state.remove(podInfo);
    charge(podInfo.node, podInfo, -1);
  }
  // The snapshot owns its pods, and hands them out as const so that only it can move them.
  const_cast<PodInfo&>(podInfo).node = to;
  if (to == kNoNode) return;
  nodes_[to].state.add(podInfo);
  charge(to, podInfo, 1);
}

}  // namespace podberth
