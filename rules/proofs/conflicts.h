#pragma once

#include <optional>

#include "rules/proofs/proof.h"
#include "rules/scheduler/snapshot/pod_selector.h"

namespace podberth {

// Whether a term or constraint of `owner` selects the other's pods, whatever labels their controllers add.
bool surelySelects(const PodTerm& term, const PodInfo& owner, const PodInfo& other);
bool surelySelects(const Spread& spread, const PodInfo& owner);
// Why the two can never share a node, as in "both use host port 80/TCP", and where the first says so.
struct Clash {
  std::string text;
  std::optional<Path> path;
};
std::optional<Clash> clashOf(const PodInfo& one, const PodInfo& other, std::string_view topologyKey = kHostnameLabel);

// The largest number of one load's pods that need a node each.
std::int64_t mostKeptApart(const Loads& loads);
// A proof that host ports, anti-affinity or its own affinity leave some of the load's pods, or of their rivals, no
// node.
std::optional<Proof> conflictProof(const Load& load, const Loads& all, const PoolFitCache& pools);
// How many domains of the topology key the pools can have, or `only` such a pod can use. Empty if that is not known.
std::optional<std::int64_t> mostDomains(const PoolFitCache& pools, const std::vector<std::size_t>& indexes,
                                        std::string_view key, const PodRequirements* only = nullptr);
// The values of the label that the pool's nodes can have. Empty if they are not known.
std::optional<Strings> domainsOf(const NodeShape& shape, std::string_view key);

}  // namespace podberth
