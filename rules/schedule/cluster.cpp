#include "rules/schedule/cluster.h"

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

Cluster::WhatIf::WhatIf(Cluster& cluster) : cluster_(cluster), mark_(cluster.journal_.size()) { ++cluster_.whatIfs_; }

Cluster::WhatIf::~WhatIf() {
  // Undoing is itself a change, and must not be remembered.
  const int open = std::exchange(cluster_.whatIfs_, 0);
  for (; cluster_.journal_.size() > mark_; cluster_.journal_.pop_back()) cluster_.journal_.back()();
  cluster_.whatIfs_ = open - 1;
}

void Cluster::remember(std::function<void()> undo) {
  if (whatIfs_ > 0) journal_.push_back(std::move(undo));
}

const Topology& Cluster::topology(const std::string& key) {
  const auto [entry, isNew] = topologies_.try_emplace(key);
  Topology& topology = entry->second;
  if (!isNew) return topology;
  for (const ClusterNode& node : nodes_) topology.domains_.push_back(topology.find(node, key));
  return topology;
}

std::uint32_t Cluster::lookOf(const NodeShape& shape) {
  std::optional<NodeShape> nameless;
  if (shape.isObserved()) {
    nameless.emplace(shape).nodes = {NodeName()};
    nameless->size.clear();
  }
  const auto [entry, isNew] = looks_.try_emplace(nameless ? *nameless : shape, looks_.size());
  if (isNew) lookShapes_.push_back(&entry->first);
  return entry->second;
}

NodeIndex Cluster::find(std::string_view name) const {
  const auto found = realNodes_.find(name);
  return found != realNodes_.end() ? found->second : kNoNode;
}

void Cluster::append(ClusterNode node) {
  briefs_.push_back({node.state.vacancy(), lookOf(node.state.shape())});
  const ClusterNode& kept = nodes_.emplace_back(std::move(node));
  for (auto& [key, topology] : topologies_) topology.domains_.push_back(topology.find(kept, key));
}

void Cluster::addRealNode(const NodeShape& shape) {
  const std::string& name = shape.nodes.front().name;
  if (realNodes_.emplace(name, nodes_.size()).second)
    append({.state = NodeState(shape), .name = name, .drivers = facts_->find<CsiNode>({}, {"CSINode", name})});
}

NodeIndex Cluster::addNewNode(const NodeShape& shape, std::string name) {
  append({.state = NodeState(shape), .name = std::move(name), .isNew = true});
  remember([this] {
    nodes_.pop_back();
    briefs_.pop_back();
    for (auto& [key, topology] : topologies_) topology.domains_.pop_back();
  });
  return nodes_.size() - 1;
}

void Cluster::reshape(NodeIndex node, NodeShape shape) {
  remember([this, node, old = &nodes_[node].state.shape()] {
    setShape(node, *old);
    reshaped_.pop_back();
  });
  setShape(node, reshaped_.emplace_back(std::move(shape)));
}

void Cluster::setShape(NodeIndex node, const NodeShape& shape) {
  ClusterNode& changed = nodes_[node];
  const NodeState old = std::exchange(changed.state, NodeState(shape));
  for (const Tenant* tenant : old.pods()) changed.state.add(*tenant);
  briefs_[node] = {changed.state.vacancy(), lookOf(shape), briefs_[node].isGone};
  for (auto& [key, topology] : topologies_) topology.domains_[node] = topology.find(changed, key);
}

void Cluster::retire(NodeIndex node) {
  while (!nodes_[node].state.pods().empty()) move(*nodes_[node].state.pods().back(), kNoNode);
  briefs_[node].isGone = true;
  remember([this, node] { briefs_[node].isGone = false; });
}

void Cluster::charge(NodeIndex node, const Tenant& tenant, std::int64_t sign) {
  Vacancy& left = briefs_[node].vacancy;
  const Amounts& each = tenant.demand->amounts;
  const Amounts change = sign > 0 ? each : Amounts() - each;
  // A provider's own agent takes room that was set aside for it.
  left = tenant.workload->isDaemon() ? nodes_[node].state.vacancy() : Vacancy{left.sure - change, left.most - change};
}

void Cluster::move(const Tenant& tenant, NodeIndex to) {
  remember([this, &tenant, from = tenant.node] { move(tenant, from); });
  if (tenant.node != kNoNode) {
    nodes_[tenant.node].state.remove(tenant);
    charge(tenant.node, tenant, -1);
  }
  // Every enrolled pod is this cluster's own, and only it may say where one is.
  const_cast<Tenant&>(tenant).node = to;
  if (to == kNoNode) return;
  nodes_[to].state.add(tenant);
  charge(to, tenant, 1);
}

}  // namespace podberth
