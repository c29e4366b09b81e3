#pragma once

#include <optional>

#include "rules/engine/rule.h"

// Questions about where a workload lands that several rules ask. All need pools.
namespace podberth {

// One line for each set of pools that refuse the pod for the same reasons.
Strings refusalLines(const Cluster& cluster, const Reach& reach, const std::vector<std::size_t>& pools,
                     std::size_t mostLines = 12);
Strings refusalLines(const Cluster& cluster, const Reach& reach);

// How many pods a required anti-affinity to itself lets a workload have.
struct DomainLimit {
  const AntiAffinity* rule = nullptr;
  std::int64_t domains = 0;
  bool observed = false;  // counted from today's Nodes, which an autoscaler may add to

  // "3 nodes", "2 zones".
  std::string text() const;
};
// The tightest one, if the pools settle any.
std::optional<DomainLimit> domainLimitOf(const Workload& workload, const Cluster& cluster);

// "2 h", "90 s".
std::string showSeconds(std::int64_t seconds);

}  // namespace podberth
