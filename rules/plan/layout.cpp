#include "rules/plan/layout.h"

#include <algorithm>
#include <unordered_set>

#include "rules/schedule/trial.h"

namespace podberth {
namespace {

const Resources& capacityOf(const NodeShape& shape) {
  return shape.estimate.capacity.empty() ? shape.size : shape.estimate.capacity;
}

}  // namespace

Layout::Layout(Evaluation& of, Roster& roster)
    : evaluation(of), cluster(of.cluster()), realNodes_(cluster.size()), undo_(cluster) {
  origins_.resize(realNodes_);
  gatherSupplies(roster);
  for (const Tenant* pod : roster.replaced) cluster.move(*pod, kNoNode);
  for (std::size_t supply = 0; supply < supplies_.size(); ++supply) shrink(supply, roster);
  for (const Resolved& daemonSet : roster.newDaemonSets) {
    const Tenant daemon = tenantOf(daemonSet, daemonSet->object->name, of.facts(), of.demands());
    for (NodeIndex node = 0; node < realNodes_; ++node) {
      if (!cluster.briefs()[node].isGone && verdictsFor(*daemon.demand).of(node).fits()) startDaemon(daemon, node);
    }
  }
  for (std::size_t supply = 0; supply < supplies_.size(); ++supply) growToMinimum(supply);
}

void Layout::gatherSupplies(const Roster& roster) {
  const Fleet& fleet = evaluation.fleet();
  std::vector<const PodTraits*> pods;
  pods.reserve(roster.batches.size());
  for (const Batch& batch : roster.batches) pods.push_back(&batch.model);
  const auto addSupply = [&](const Pool& pool, const std::vector<const Pool*>& nodes) {
    for (const Pool* node : nodes) origins_[cluster.find(node->name)].supply = supplies_.size();
    supplies_.push_back(supplyOf(pool, nodes, evaluation, &pods));
    supplies_.back().nodes = 0;
  };
  // A report with a pool for each of thousands of unlabelled Nodes would help nobody.
  constexpr std::ptrdiff_t kMostLoneNodes = 50;
  const auto members = fleet.nodesByPool();
  const auto isLone = [](const Pool& pool) {
    return pool.isObserved() && pool.shapes.front().nodes.front().name == pool.name;
  };
  const bool mergesLoneNodes = std::ranges::count_if(fleet.pools(), isLone) > kMostLoneNodes;
  std::unordered_set<const Pool*> claimed;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (mergesLoneNodes && isLone(fleet.pools()[i])) continue;
    addSupply(fleet.pools()[i], members[i]);
    claimed.insert(members[i].begin(), members[i].end());
  }
  std::map<std::string, std::vector<const Pool*>> strays;
  for (const Pool* node : fleet.nodes()) {
    if (!claimed.contains(node))
      strays[poolNameOf(*node) == node->name ? "(no pool)" : poolNameOf(*node)].push_back(node);
  }
  for (const auto& [name, nodes] : strays) {
    Pool pool = *nodes.front();
    pool.name = name;
    pool.minNodes = pool.maxNodes = std::ssize(nodes);
    addSupply(evaluation.hold(std::move(pool)), nodes);
  }
  extents_.resize(supplies_.size());
  for (NodeIndex node = 0; node < realNodes_; ++node) count(node, 1);
  for (std::size_t supply = 0; supply < supplies_.size(); ++supply) {
    for (NodeTemplate& model : supplies_[supply].templates) options_.push_back(optionFor(supply, model));
  }
}

NodeOption Layout::optionFor(std::size_t supply, NodeTemplate& model) {
  constexpr std::int64_t kKubeletMaxPods = 110;
  model.shape.size.emplace(kPods, Quantity::ofUnits(kKubeletMaxPods));
  NodeState empty(model.shape);
  for (const Tenant& daemon : model.daemons) {
    if (fit(*daemon.demand, empty).fits()) empty.add(daemon);
  }
  const std::string* zone = valueOf(model.shape.labels, kZoneLabel);
  const Vacancy vacancy = empty.vacancy();
  return {supply, &model, std::move(empty), vacancy, cluster.lookOf(model.shape), zone != nullptr ? *zone : ""};
}

// An autoscaler removes the nodes with the least to move.
void Layout::shrink(std::size_t supply, Roster& roster) {
  const std::int64_t excess = supplies_[supply].nodes - supplies_[supply].most().value_or(supplies_[supply].nodes);
  if (excess <= 0) return;
  std::vector<NodeIndex> nodes = nodesOf(supply);
  std::ranges::stable_sort(nodes, {}, [&](NodeIndex node) { return cluster[node].state.room(kCpu).used; });
  std::vector<const Tenant*> displaced;
  for (const NodeIndex node : std::span(nodes).first(static_cast<std::size_t>(excess))) {
    std::ranges::copy_if(cluster[node].state.pods(), std::back_inserter(displaced),
                         [](const Tenant* pod) { return movesOn(*pod); });
    retire(node);
  }
  roster.displace(displaced, evaluation);
}

// Over its zones in turn, with the smallest machine that can hold its DaemonSets.
void Layout::growToMinimum(std::size_t supply) {
  const Pool& pool = *supplies_[supply].pool;
  const std::int64_t least =
      pool.isObserved() ? 0 : std::min(pool.minNodes.value_or(0), pool.maxNodes.value_or(asCount(INT64_MAX)));
  std::map<const NodeOption*, std::int64_t> made;
  while (supplies_[supply].nodes < least && cluster.size() < realNodes_ + kMostNewNodes) {
    const auto rank = [&](const NodeOption& one) {
      return std::tuple(one.supply != supply, nodesIn(one), one.vacancy.sure.memory <= 0,
                        amountOf(one.model->shape.size, kCpu), made[&one]);
    };
    const NodeOption& next = *std::ranges::min_element(options_, {}, rank);
    ++made[&next];
    add(next);
  }
}

std::vector<NodeIndex> Layout::nodesOf(std::size_t supply) const {
  std::vector<NodeIndex> nodes;
  for (NodeIndex node = 0; node < cluster.size(); ++node) {
    if (origins_[node].supply == supply && !cluster.briefs()[node].isGone) nodes.push_back(node);
  }
  return nodes;
}

std::size_t Layout::nodeCount() const {
  return static_cast<std::size_t>(std::ranges::count(cluster.briefs(), false, &NodeBrief::isGone));
}

std::int64_t Layout::nodesIn(const NodeOption& option) const {
  const auto& zones = extents_[option.supply].nodesByZone;
  const auto found = zones.find(option.zone);
  return found != zones.end() ? found->second : 0;
}

std::string_view Layout::zoneOf(NodeIndex node) const {
  const std::string* zone = valueOf(cluster[node].state.shape().labels, kZoneLabel);
  return zone != nullptr ? std::string_view(*zone) : "";
}

void Layout::count(NodeIndex node, std::int64_t change) {
  const std::size_t supply = origins_[node].supply;
  supplies_[supply].nodes += change;
  Extent& extent = extents_[supply];
  extent.nodesByZone[std::string(zoneOf(node))] += change;
  for (const auto& [resource, most] : supplies_[supply].pool->ceiling)
    extent.capacity[resource] =
        extent.capacity[resource] + (amountOf(capacityOf(cluster[node].state.shape()), resource) * change);
}

bool Layout::isBounded(std::size_t supply) const {
  const Pool& pool = *supplies_[supply].pool;
  return pool.maxNodes || !pool.ceiling.empty();
}

bool Layout::mayAdd(const NodeOption& option) const {
  const Supply& supply = supplies_[option.supply];
  const Pool& pool = *supply.pool;
  if (pool.isObserved() || supply.isFull() || cluster.size() >= realNodes_ + kMostNewNodes) return false;
  if (pool.maxNodesPerZone && !option.zone.empty() && nodesIn(option) >= *pool.maxNodesPerZone) return false;
  return std::ranges::all_of(pool.ceiling, [&](const auto& limit) {
    return amountOf(extents_[option.supply].capacity, limit.first) +
               amountOf(capacityOf(option.model->shape), limit.first) <=
           limit.second;
  });
}

NodeIndex Layout::add(const NodeOption& option, std::string_view forcedBy) {
  const Supply& supply = supplies_[option.supply];
  const std::string_view infix = realNodes_ > 0 ? "-new-" : "-";
  const NodeIndex node = cluster.addNewNode(
      option.model->shape, std::string(supply.pool->name).append(infix).append(std::to_string(supply.nodes + 1)));
  origins_.push_back({option.supply, &option, forcedBy});
  history_.push_back({node});
  count(node, 1);
  cluster.remember([this, node] {
    count(node, -1);
    origins_.pop_back();
    history_.pop_back();
  });
  for (const Tenant& daemon : option.model->daemons) startDaemon(daemon, node);
  return node;
}

NodeIndex Layout::addTwinOf(NodeIndex node) {
  if (const NodeOption* option = origins_[node].option) return add(*option);
  NodeTemplate& model = twinModels_.emplace_back(NodeTemplate{renewed(cluster[node].state.shape())});
  for (const Tenant* pod : cluster[node].state.pods()) {
    if (pod->workload->isDaemon()) model.daemons.emplace_back(*pod).node = kNoNode;
  }
  return add(twinOptions_.emplace_back(optionFor(origins_[node].supply, model)));
}

void Layout::startDaemon(const Tenant& daemon, NodeIndex node) {
  const Tenant& pod = cluster.enrol(daemon);
  if (Trial(pod, cluster, &verdictsFor(*pod.demand)).admits(node)) {
    put(pod, node);
  } else {
    origins_[node].crowdedOut.push_back(&pod);
  }
}

void Layout::retire(NodeIndex node) {
  cluster.retire(node);
  count(node, -1);
  cluster.remember([this, node] { count(node, 1); });
}

void Layout::put(const Tenant& pod, NodeIndex node) {
  cluster.move(pod, node);
  history_.push_back({node, &pod});
  cluster.remember([this] { history_.pop_back(); });
}

ShapeVerdicts& Layout::verdictsFor(const Demand& demand) {
  ShapeVerdicts*& known = verdictsByDemand_[&demand];
  if (known != nullptr) return *known;
  Demand sizeless = demand;
  // Asking for a device earns a toleration.
  std::erase_if(sizeless.requests, [](const auto& request) { return !isExtendedResource(request.first); });
  sizeless.amounts = {};
  sizeless.hostPorts.clear();
  const Demand& kept = evaluation.demands().keep(std::move(sizeless));
  return *(known = &verdicts_.try_emplace(&kept, kept, cluster).first->second);
}

}  // namespace podberth
