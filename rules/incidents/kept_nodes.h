#pragma once

#include "rules/incidents/drains.h"

namespace podberth::incidents {

struct KeptNode {
  std::string name;
  std::string pool;
  Obstacles staysBecause;  // empty if its autoscaler may remove it
  Obstacles drainBlockedBy;
  Strings evidence;   // what its autoscaler has said
  Strings unchecked;  // what the input cannot tell
};

// Changes after which these nodes could all go, with room for their pods on the rest.
struct Saving {
  Strings changes;
  Strings nodes;
  std::optional<Quantity> monthlyCost;
};

struct KeptNodes {
  std::vector<KeptNode> nodes;
  std::vector<Saving> savings;  // the most nodes for each change first
};

// Asks of each node alone why its autoscaler does not remove it.
KeptNodes findKeptNodes(const Inquest& inquest);

}  // namespace podberth::incidents
