#include "rules/plan/node_templates.h"

#include <set>

#include "rules/plan/variations.h"
#include "rules/schedule/filters/filters.h"
#include "rules/schedule/fit.h"

namespace podberth {
namespace {

// Storage drivers repeat the zone under labels of their own.
NodeShape inZone(NodeShape shape, const std::string& zone) {
  const Strings old = shape.labels.contains(kZoneLabel) ? shape.zones() : Strings();
  for (auto& [key, value] : shape.labels) {
    if (key.ends_with("zone") && contains(old, value)) value = zone;
  }
  shape.labels[std::string(kZoneLabel)] = zone;
  std::erase_if(shape.possibleLabels, [](const Requirement& one) { return one.key == kZoneLabel; });
  return shape;
}

std::vector<NodeTemplate> modelledOn(const std::vector<const Pool*>& nodes, const Pool& pool) {
  std::vector<NodeTemplate> templates;
  std::set<std::tuple<Strings, Quantity, bool>> kinds;
  Strings zones;
  for (const Pool* node : nodes) {
    const NodeShape& shape = node->shapes.front();
    if (!kinds.emplace(shape.zones(), amountOf(shape.size, kCpu), shape.spot).second) continue;
    templates.push_back({renewed(shape), {}, node->name});
    for (std::string& zone : shape.zones()) zones.push_back(std::move(zone));
  }
  for (const NodeShape& shape : pool.shapes) {
    for (const std::string& zone : shape.zones()) {
      if (contains(zones, zone)) continue;
      zones.push_back(zone);
      templates.push_back({inZone(templates.front().shape, zone), {}, templates.front().likeNode});
    }
  }
  return templates;
}

std::vector<NodeTemplate> asDeclared(const std::vector<NodeShape>& shapes) {
  std::vector<NodeTemplate> templates;
  for (const NodeShape& shape : shapes) {
    const NodeShape fresh = shape.isObserved() ? renewed(shape) : shape;
    if (shape.zones().empty()) templates.push_back({fresh});
    for (const std::string& zone : shape.zones()) templates.push_back({inZone(fresh, zone)});
  }
  return templates;
}

void addDaemons(NodeTemplate& node, Evaluation& evaluation) {
  const ClusterFacts& facts = evaluation.facts();
  for (const Resolved& daemonSet : evaluation.daemonSets()) {
    Tenant pod = tenantOf(daemonSet, daemonSet->object->name, facts, evaluation.demands());
    if (runsOn(pod, node.shape)) node.daemons.push_back(std::move(pod));
  }
  std::ranges::stable_sort(node.daemons, std::greater(), &Tenant::priority);
  // A dump may hold a DaemonSet's pods without the DaemonSet.
  const NodeIndex model = evaluation.cluster().find(node.likeNode);
  if (model == kNoNode) return;
  for (const Tenant* pod : evaluation.cluster()[model].state.pods()) {
    if (pod->workload->isDaemon() && facts.speaksForItself(*pod->workload->object))
      node.daemons.emplace_back(*pod).node = kNoNode;
  }
}

}  // namespace

NodeShape renewed(NodeShape shape) {
  shape.cordoned = false;
  std::erase_if(shape.taints, [](const Taint& taint) { return taint.isTransient(); });
  shape.nodes = {{"(new)", "(new)"}};
  return shape;
}

bool runsOn(const Tenant& daemon, const NodeShape& shape) {
  const Selection selection = select(daemon.demand->alternatives, shape);
  Fit taints;
  filterTaints(*daemon.demand, shape, taints);
  if (!selection.isMet() || !taints.fits()) return false;
  if (selection.isCertain()) return true;
  NodeShape usual = shape;
  usual.labels.emplace(kOsLabel, "linux");
  usual.labels.emplace(kArchLabel, "amd64");
  const Selection onUsual = select(daemon.demand->alternatives, usual);
  // A label that it only excludes, such as Fargate's, is taken to be absent.
  usual.nodes = {NodeName()};
  return onUsual.isCertain() || (onUsual.isMet() && select(daemon.demand->alternatives, usual).isMet());
}

NodeIndex NodeTemplate::addTo(Cluster& cluster, std::string name) const {
  const NodeIndex node = cluster.addNewNode(shape, std::move(name));
  for (const Tenant& daemon : daemons) {
    if (fit(*daemon.demand, cluster[node].state).fits()) cluster.move(cluster.enrol(daemon), node);
  }
  return node;
}

Supply supplyOf(const Pool& pool, const std::vector<const Pool*>& members, Evaluation& evaluation,
                const std::vector<const PodTraits*>* pods) {
  // Karpenter picks a machine for the pod, whatever it has picked before.
  const bool picksMachines = !pool.isObserved() && pool.kind == "NodePool";
  Supply supply{&pool, std::ssize(members)};
  if (members.empty() || picksMachines) {
    supply.templates = asDeclared(pods != nullptr ? variationsOf(pool, *pods) : pool.shapes);
  } else {
    supply.templates = modelledOn(members, pool);
  }
  for (NodeTemplate& node : supply.templates) addDaemons(node, evaluation);
  return supply;
}

std::vector<Supply> suppliesOf(Evaluation& evaluation) {
  const Fleet& fleet = evaluation.fleet();
  const auto members = fleet.nodesByPool();
  std::vector<Supply> supplies;
  supplies.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i)
    supplies.push_back(supplyOf(fleet.pools()[i], members[i], evaluation));
  return supplies;
}

}  // namespace podberth
