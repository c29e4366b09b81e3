

#include <algorithm>
#include <set>

#include "rules/autoscaler/autoscaler.h"

namespace podberth {
namespace {

// What the pods look at in a node's labels.
struct Interests {
  explicit Interests(const std::vector<const PodTraits*>& pods) {
    std::set<const PodRequirements*> seen;
    for (const PodTraits* pod : pods) {
      for (const Spread& spread : pod->pod->spreads) topologies.insert(spread.topologyKey);
      for (const PodTerm& term : pod->pod->podAffinity) topologies.insert(term.topologyKey);
      for (const PodTerm& term : pod->pod->antiAffinity) topologies.insert(term.topologyKey);
      for (const Mount& mount : pod->mounts) {
        if (mount.volume != nullptr) selections.insert(mount.volume->zones);
        if (mount.volume != nullptr) add(mount.volume->nodeAffinity);
        if (mount.storageClass != nullptr) add(mount.storageClass->allowedTopologies);
      }
      if (!seen.insert(pod->requirements).second) continue;
      for (const Alternative& one : pod->requirements->alternatives) selections.insert(one.labels);
      for (const Preference& one : pod->requirements->preferred) selections.insert(one.term.labels);
    }
  }

  void add(const std::optional<std::vector<Term>>& terms) {
    for (const Term& term : terms.value_or(std::vector<Term>())) selections.insert(term.labels);
  }

  bool minds(const std::string& key) const {
    return topologies.contains(key) || std::ranges::any_of(selections, [&](const Requirements& one) {
             return std::ranges::find(one, key, &Requirement::key) != one.end();
           });
  }

  // Azure's zones are numbers, which its nodes put after the region.
  std::string zoneNumbered(const std::string& number) const {
    for (const Requirements& selection : selections) {
      for (const Requirement& one : selection) {
        if (one.key == kZoneLabel && !one.values.empty() && mentions(one.values.front(), "-"))
          return one.values.front().substr(0, one.values.front().rfind('-') + 1) + number;
      }
    }
    return number;
  }

  std::set<Requirements> selections;
  std::set<std::string> topologies;
};

// Of machines that have one size and suit the same pods, the last in the table is the newest.
std::vector<NodeShape> distinctMachines(std::vector<NodeShape> machines, const Interests& interests) {
  std::set<std::tuple<Resources, bool, std::vector<bool>, std::string>> kinds;
  std::vector<NodeShape> kept;
  std::ranges::reverse(machines);
  for (NodeShape& shape : machines) {
    std::vector<bool> suits;
    suits.reserve(interests.selections.size());
    for (const Requirements& selection : interests.selections) suits.push_back(select(selection, {}, shape).isMet());
    if (kinds.emplace(shape.estimate.capacity, shape.spot, std::move(suits), shape.labels.at(std::string(kArchLabel)))
            .second)
      kept.push_back(std::move(shape));
  }
  std::ranges::stable_sort(
      kept, {}, [](const NodeShape& one) { return std::pair(one.spot, hasLabel(one.labels, kArchLabel, "arm64")); });
  return kept;
}

void addWithLabelsSettled(NodeShape shape, const Interests& interests, std::vector<NodeShape>& shapes) {
  constexpr std::size_t kMostShapes = 1024;
  const auto open = std::ranges::find_if(shape.possibleLabels, [&](const Requirement& one) {
    return one.op == Operator::In && one.key != kZoneLabel && !shape.labels.contains(one.key) &&
           interests.minds(one.key);
  });
  if (open == shape.possibleLabels.end() || shapes.size() >= kMostShapes) {
    shapes.push_back(std::move(shape));
    return;
  }
  for (const std::string& value : open->values) {
    const Requirement chosen{open->key, Operator::In, {value}};
    if (!satisfiable(open->key, shape.possibleLabels, {&chosen, 1})) continue;
    NodeShape settled = shape;
    settled.labels[open->key] = value;
    addWithLabelsSettled(std::move(settled), interests, shapes);
  }
}

// The different nodes that a declared pool can have, as far as these pods can tell them apart. Zones are left open.
std::vector<NodeShape> variationsOf(const Pool& pool, const std::vector<const PodTraits*>& pods) {
  const auto varies = [](const NodeShape& shape) {
    return !shape.zoneNumbers.empty() ||
           std::ranges::any_of(shape.possibleLabels, [](const Requirement& one) { return one.key != kZoneLabel; });
  };
  if (!pool.machines && std::ranges::none_of(pool.shapes, varies)) return pool.shapes;
  const Interests interests(pods);
  std::vector<NodeShape> shapes;
  for (NodeShape& shape : pool.machines ? distinctMachines(pool.machines(), interests) : std::vector(pool.shapes)) {
    Strings zones;
    for (const std::string& number : shape.zoneNumbers) zones.push_back(interests.zoneNumbered(number));
    if (!zones.empty()) shape.possibleLabels.push_back({std::string(kZoneLabel), Operator::In, std::move(zones)});
    addWithLabelsSettled(std::move(shape), interests, shapes);
  }
  return shapes.empty() ? pool.shapes : shapes;
}

}  // namespace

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

std::vector<NodeTemplate> declaredTemplates(const Pool& pool, const PendingPods* pods) {
  std::vector<NodeTemplate> templates;
  for (const NodeShape& shape : pods != nullptr ? variationsOf(pool, *pods) : pool.shapes) {
    const NodeShape fresh = shape.isObserved() ? renewed(shape) : shape;
    if (shape.zones().empty()) templates.push_back({fresh});
    for (const std::string& zone : shape.zones()) templates.push_back({inZone(fresh, zone)});
  }
  return templates;
}

}  // namespace podberth
