#pragma once

#include <memory>
#include <set>
#include <vector>
#include "rules/scheduler/snapshot/facts.h"

namespace podberth {

// The live Nodes, with those that differ only in name as one pool.
using NodeGroups = std::vector<std::shared_ptr<const Pool>>;

// What the watches knew, at one moment, of the objects that bear on one request.
struct Surroundings {
  bool watched = false;
  std::set<std::string> unknown;                       // kinds that are forbidden, not yet listed or stale
  std::vector<std::shared_ptr<const Object>> objects;  // the RuntimeClasses, and those of the request's namespace
  std::shared_ptr<const NodeGroups> nodes;             // null if unknown

  bool knows(const std::string& kind) const { return watched && !unknown.contains(kind); }
};

// Whatever the number of pods.
bool neverAllowsEviction(const DisruptionBudget& budget);

// The facts for judging `object`, which is among them unless it is null. They borrow from both.
FactsPtr factsAround(const Object* object, bool isPod, const Surroundings& surroundings);

}  // namespace podberth
