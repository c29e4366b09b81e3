#pragma once

#include <optional>

#include "rules/engine/finding.h"
#include "rules/engine/rule.h"

// Questions about where a workload lands that several rules ask. All need pools.
namespace podberth {

// One detail for each set of pools that refuse the pod for the same reasons.
Details refusalsOf(const PoolFitCache& pools, const FilterResults& fits, const std::vector<std::size_t>& refusing,
                   std::size_t most = 12);
Details refusalsOf(PoolFitCache& pools, const FeasiblePools& feasible);

// How many pods a required anti-affinity to itself lets a workload have.
struct DomainLimit {
  const PodTerm* rule = nullptr;
  std::int64_t domains = 0;
  bool observed = false;  // counted from today's Nodes, which an autoscaler may add to

  // "3 nodes", "2 zones".
  std::string text() const;
};
// The tightest one, if the pools settle any.
std::optional<DomainLimit> domainLimitOf(const EffectiveWorkload& workload, PoolFitCache& pools);

// "2 h", "90 s".
std::string showSeconds(std::int64_t seconds);
// For a finding that rests on the pod having only the pools that it fits. Lowers it if there may be more nodes for it.
void allowForOtherNodes(const EffectiveWorkload& workload, Finding& finding);

}  // namespace podberth
