#include "rules/autoscaler/node_group.h"

#include <set>

#include "rules/autoscaler/variations.h"
#include "rules/scheduler/framework/filter_result.h"
#include "rules/scheduler/plugins/filters.h"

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
  for (const EffectiveWorkload& daemonSet : evaluation.daemonSets()) {
    PodInfo pod = podInfoOf(daemonSet, daemonSet->object->name, facts, evaluation.requirementsTable());
    if (runsOn(pod, node.shape)) node.daemons.push_back(std::move(pod));
  }
  std::ranges::stable_sort(node.daemons, std::greater(), &PodInfo::priority);
  // A dump may hold a DaemonSet's pods without the DaemonSet.
  const NodeIndex model = evaluation.cluster().find(node.likeNode);
  if (model == kNoNode) return;
  for (const PodInfo* pod : evaluation.cluster()[model].state.pods()) {
    if (pod->workload->isDaemon() && facts.isTopController(*pod->workload->object))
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

bool runsOn(const PodInfo& daemon, const NodeShape& shape) {
  const Selection selection = select(daemon.requirements->alternatives, shape);
  FilterResult taints;
  filterTaints(*daemon.requirements, shape, taints);
  if (!selection.isMet() || !taints.fits()) return false;
  if (selection.isCertain()) return true;
  NodeShape usual = shape;
  usual.labels.emplace(kOsLabel, "linux");
  usual.labels.emplace(kArchLabel, "amd64");
  const Selection onUsual = select(daemon.requirements->alternatives, usual);
  // A label that it only excludes, such as Fargate's, is taken to be absent.
  usual.nodes = {NodeName()};
  return onUsual.isCertain() || (onUsual.isMet() && select(daemon.requirements->alternatives, usual).isMet());
}

NodeIndex NodeTemplate::addTo(ClusterSnapshot& cluster, std::string name) const {
  const NodeIndex node = cluster.addNewNode(shape, std::move(name));
  for (const PodInfo& daemon : daemons) {
    if (fit(*daemon.requirements, cluster[node].state).fits()) cluster.move(cluster.addPod(daemon), node);
  }
  return node;
}

NodeGroup nodeGroupOf(const Pool& pool, const std::vector<const Pool*>& members, Evaluation& evaluation,
                      const std::vector<const PodTraits*>* pods) {
  // Karpenter picks a machine for the pod, whatever it has picked before.
  const bool picksMachines = !pool.isObserved() && pool.kind == "NodePool";
  NodeGroup nodeGroup{&pool, std::ssize(members)};
  if (members.empty() || picksMachines) {
    nodeGroup.templates = asDeclared(pods != nullptr ? variationsOf(pool, *pods) : pool.shapes);
  } else {
    nodeGroup.templates = modelledOn(members, pool);
  }
  for (NodeTemplate& node : nodeGroup.templates) addDaemons(node, evaluation);
  return nodeGroup;
}

std::vector<NodeGroup> nodeGroupsOf(Evaluation& evaluation) {
  const Fleet& fleet = evaluation.fleet();
  const auto members = fleet.nodesByPool();
  std::vector<NodeGroup> nodeGroups;
  nodeGroups.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i)
    nodeGroups.push_back(nodeGroupOf(fleet.pools()[i], members[i], evaluation));
  return nodeGroups;
}

}  // namespace podberth
