#pragma once

#include <string>
#include <vector>

#include "rules/disruption/relocation.h"

namespace podberth {

// What happens to a packing when something is taken from it.
struct Drill {
  enum class Kind : std::uint8_t { Node, Zone, Upgrade, Rollout };

  Kind kind = Kind::Node;
  std::string target;  // a pool, a zone or a Deployment
  bool survives = true;
  bool needsScaleUp = false;
  bool waits = false;                                                // for Jobs to end, or for pods to be preempted
  bool isPartial = false;                                            // the detail ends in what was left out or assumed
  std::vector<std::pair<EffectiveWorkload, std::int64_t>> stranded;  // with how many of their pods
  std::string detail;
  std::string why;  // why the first stranded pod has no node

  // Sets the outcome, and ends the detail with it. The snapshot must still be as the relocation left it.
  void conclude(const Relocation& relocation, ScalableSnapshot& snapshot, std::string_view lostZone = {});
  void qualify(const std::string& note);
  void strand(const std::vector<const PodInfo*>& pods, Evaluation& evaluation);
};

// As --survive spells it.
std::string_view nameOf(Drill::Kind kind);

// The nodes of a pool on which to try a drill. Of a large pool it is a sample, unless `inFull`.
std::vector<NodeIndex> nodesToTry(const ScalableSnapshot& snapshot, std::size_t nodeGroup, bool inFull);
// A note that only a sample was tried, or empty.
std::string sampleNote(const ScalableSnapshot& snapshot, std::size_t nodeGroup, bool inFull);

// Each leaves the snapshot as it found it.
std::vector<Drill> nodeDrills(ScalableSnapshot& snapshot, bool inFull);
std::vector<Drill> zoneDrills(ScalableSnapshot& snapshot);
std::vector<Drill> upgradeDrills(ScalableSnapshot& snapshot, const std::vector<Pending>& pending, bool inFull);
std::vector<Drill> rolloutDrills(ScalableSnapshot& snapshot);

}  // namespace podberth
