#include "rules/model/fleet.h"

#include <fmt/format.h>

#include <unordered_map>

namespace podberth {
namespace {

void requireAmong(const Strings& known, const Strings& names, std::string_view noun, const char* ifNoneIsKnown) {
  for (const std::string& name : names) {
    if (!contains(known, name))
      throw InputError({}, fmt::format("there is no {} {} to take away", noun, name),
                       known.empty() ? ifNoneIsKnown : suggestion(name, {known.begin(), known.end()}));
  }
}

void dropNodes(Pool& pool, const Fleet& fleet) {
  std::int64_t left = 0;
  for (NodeShape& shape : pool.shapes) {
    std::erase_if(shape.nodes, [&](const NodeName& node) { return fleet.hasLost(node.name); });
    left += std::ssize(shape.nodes);
  }
  pool.minNodes = pool.maxNodes = left;
  std::erase_if(pool.shapes, [](const NodeShape& shape) { return shape.nodes.empty(); });
}

void dropZones(Pool& pool, const Strings& lost) {
  if (lost.empty()) return;
  const auto isLost = [&](const std::string& zone) { return contains(lost, zone); };
  std::erase_if(pool.shapes, [&](const NodeShape& shape) {
    return !shape.zones().empty() && std::ranges::all_of(shape.zones(), isLost);
  });
  for (NodeShape& shape : pool.shapes) {
    if (!shape.isObserved() && !shape.labels.contains(kZoneLabel))
      shape.possibleLabels.push_back({std::string(kZoneLabel), Operator::NotIn, lost});
  }
}

}  // namespace

Fleet::Fleet(std::vector<Pool> pools, std::vector<Pool> nodes, std::vector<OtherCapacity> others,
             std::vector<Pattern> startupTaints)
    : known_(!pools.empty()),
      others_(std::move(others)),
      startupTaints_(std::move(startupTaints)),
      pools_(std::move(pools)),
      listedNodes_(std::make_shared<const std::vector<Pool>>(std::move(nodes))) {
  for (const Pool& node : *listedNodes_) nodes_.push_back(&node);
  settle();
}

void Fleet::settle() {
  const auto goesAtStartup = [this](const Taint& taint) {
    return std::ranges::any_of(startupTaints_, [&](const Pattern& key) { return key.matches(taint.key); });
  };
  for (Pool& pool : pools_) {
    for (NodeShape& shape : pool.shapes) {
      std::erase_if(shape.taints, goesAtStartup);
      if (provider_ == Provider::None) provider_ = shape.provider;
    }
  }

  folded_ = std::ranges::any_of(pools_, &Pool::isObserved) ? foldAlike(pools_) : std::vector<Pool>();
}

Fleet Fleet::withNodes(std::vector<const Pool*> nodes) const {
  Fleet fleet = *this;
  fleet.nodes_ = std::move(nodes);
  if (!known_) {
    fleet.pools_ = groupNodes(fleet.nodes_);
    fleet.known_ = !fleet.pools_.empty();
    fleet.settle();
  }
  return fleet;
}

bool Fleet::isUnread(const std::string* name) const {
  return std::ranges::any_of(others_, [&](const OtherCapacity& one) { return &one.name == name && one.isUnread; });
}

Fleet Fleet::withPools(std::vector<Pool> pools, std::vector<OtherCapacity> others) const {
  Fleet fleet = *this;
  for (Pool& pool : pools) {
    std::erase_if(fleet.pools_, [&](const Pool& old) { return old.name == pool.name && old.isObserved(); });
    if (std::ranges::count(fleet.pools_, pool.name, &Pool::name) == 0) fleet.pools_.push_back(std::move(pool));
  }
  std::ranges::move(others, std::back_inserter(fleet.others_));
  fleet.known_ = known_ || !pools.empty();
  fleet.settle();
  return fleet;
}

std::vector<std::vector<const Pool*>> Fleet::nodesByPool() const {
  std::unordered_map<std::string_view, std::size_t> byName;
  std::vector<std::pair<Labels, std::size_t>> byLabels;
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    byName.emplace(pools_[i].name, i);
    if (!pools_[i].isObserved()) byLabels.emplace_back(pools_[i].commonLabels(), i);
  }
  std::ranges::stable_sort(byLabels, std::greater(), [](const auto& entry) { return entry.first.size(); });
  std::vector<std::vector<const Pool*>> members(pools_.size());
  for (const Pool* node : nodes_) {
    const auto carried = [&](const auto& label) {
      return hasLabel(node->shapes.front().labels, label.first, label.second);
    };
    const auto describesIt = [&](const auto& entry) {
      return !entry.first.empty() && std::ranges::all_of(entry.first, carried);
    };
    if (const auto named = byName.find(poolNameOf(*node)); named != byName.end()) {
      members[named->second].push_back(node);
    } else if (const auto like = std::ranges::find_if(byLabels, describesIt); like != byLabels.end()) {
      members[like->second].push_back(node);
    }
  }
  return members;
}

void Fleet::requireKnown(const Removals& removals) const {
  Strings pools;
  Strings nodes;
  Strings zones;
  for (const Pool& pool : pools_) {
    pools.push_back(pool.name);
    for (const NodeShape& shape : pool.shapes) {
      for (std::string& zone : shape.zones()) addUnique(zones, std::move(zone));
    }
  }
  for (const Pool* node : nodes_) {
    nodes.push_back(node->name);
    for (std::string& zone : node->shapes.front().zones()) addUnique(zones, std::move(zone));
  }
  requireAmong(pools, removals.pools, "pool", "give the pools with --pools");
  requireAmong(nodes, removals.nodes, "node", "give the Nodes in the input, with --pools or with --cluster");
  requireAmong(zones, removals.zones, "zone", "no pool or Node says which zone it is in");
}

Fleet Fleet::without(const Removals& removals) const {
  if (removals.empty()) return *this;
  requireKnown(removals);
  Fleet fleet = *this;
  fleet.lostNodes_.insert(removals.nodes.begin(), removals.nodes.end());
  const auto members = nodesByPool();
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    if (!contains(removals.pools, pools_[i].name)) continue;
    for (const Pool* node : members[i]) fleet.lostNodes_.insert(node->name);
  }
  for (const Pool* node : nodes_) {
    const std::string* zone = valueOf(node->shapes.front().labels, kZoneLabel);
    if (zone != nullptr && contains(removals.zones, *zone)) fleet.lostNodes_.insert(node->name);
  }
  std::erase_if(fleet.nodes_, [&](const Pool* node) { return fleet.hasLost(node->name); });
  for (Pool& pool : fleet.pools_) {
    if (pool.isObserved()) dropNodes(pool, fleet);
    dropZones(pool, removals.zones);
  }
  std::erase_if(fleet.pools_,
                [&](const Pool& pool) { return pool.shapes.empty() || contains(removals.pools, pool.name); });
  fleet.settle();
  return fleet;
}

}  // namespace podberth
