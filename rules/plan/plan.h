#pragma once

#include <optional>
#include <set>
#include <vector>

#include "rules/disruption/drills.h"
#include "rules/packing/headroom.h"
#include "rules/packing/usage.h"

namespace podberth {

struct PlanRequest {
  ReplicaCounts scale;
  std::optional<EffectiveWorkload> howMany;
  bool withDrills = true;
  std::set<Drill::Kind> inFull;  // drills that must try every node
};

// Something that the plan's figures leave out or take on trust, with the workloads or pools that it concerns.
struct Caveat {
  std::string_view kind;
  std::string text;
  Strings names;
};

// Where every pod goes, and what the cluster then survives. While it lives, the evaluation's cluster holds the packing.
struct Plan {
  // The evaluation must have pools.
  Plan(Evaluation& evaluation, const PlanRequest& request);

  std::int64_t pendingPods() const;
  std::int64_t addresses() const;
  // Empty unless every pool with a node has a price.
  std::optional<Quantity> monthlyCost() const;

  Packing packing;
  std::int64_t nodes = 0;
  std::int64_t pods = 0;
  std::int64_t lowerBound = 0;
  std::vector<PoolUsage> pools;
  std::vector<Pending> pending;
  std::vector<Drill> drills;
  std::optional<Headroom> headroom;
  std::vector<Caveat> caveats;
};

std::vector<Caveat> caveatsOf(Plan& plan, const ReplicaCounts& scale);

}  // namespace podberth
