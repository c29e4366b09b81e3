#pragma once

#include <optional>
#include <vector>

#include "rules/proofs/proof.h"

namespace podberth {

// The most of a resource that any node of the pool has left after its DaemonSets. Empty if that is not known.
std::optional<std::int64_t> roomPerNode(const PoolFitCache& pools, std::size_t pool, std::string_view resource);
// How many of the pods a node of the pool can hold at most, by their requests alone.
std::int64_t podsPerNode(const PoolFitCache& pools, std::size_t pool, const PodRequirements& requirements);
// How many nodes the pools can have together. Empty if one has no maximum.
std::optional<std::int64_t> mostNodes(const PoolFitCache& pools, const std::vector<std::size_t>& indexes);
// Names the pools, and marks the proof as assumed if they came from a dump.
void restOn(Proof& proof, const PoolFitCache& pools, const std::vector<std::size_t>& indexes);

// No packing can hold the loads on fewer nodes.
std::int64_t lowerBound(const Loads& loads, const PoolFitCache& pools);
// One for each set of pools that provably cannot hold the loads which are confined to it, the smallest sets first.
std::vector<Proof> capacityProofs(const Loads& loads, const PoolFitCache& pools);

}  // namespace podberth
