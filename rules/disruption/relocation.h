#pragma once

#include <vector>

#include "rules/packing/pending.h"

namespace podberth {

// What came of finding nodes for pods that had lost theirs.
struct Relocation {
  std::vector<const PodInfo*> stranded;       // without those of Jobs, which can wait their turn
  std::map<std::size_t, std::int64_t> grown;  // the new size of each pool that had to grow
  bool waits = false;                         // for Jobs to end, or for pods of negative priority to be preempted
};

// From where a claim's volume can be used, as far as the names of its class and driver tell.
enum class VolumeReach : std::uint8_t { Node, Zone, Anywhere };
VolumeReach reachOf(const Mount& mount);

// The same pod once it has run on the node: its ReadWriteOnce volumes now exist, and stay in that zone or on that node.
const PodInfo& withVolumesAt(const PodInfo& pod, NodeIndex node, ScalableSnapshot& snapshot);
// Takes the pods that will start again off a node.
std::vector<const PodInfo*> evacuate(NodeIndex node, ScalableSnapshot& snapshot);
// Leaves the node in the cluster, where it still counts for a spread, but lets no pod on it.
void closeNode(NodeIndex node, const Taint& taint, ScalableSnapshot& snapshot);
// On the nodes that there are if it can, and otherwise on new ones.
Relocation relocate(const std::vector<const PodInfo*>& pods, ScalableSnapshot& snapshot,
                    std::string_view lostZone = {});

}  // namespace podberth
