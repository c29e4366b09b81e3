#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/schedule/cluster.h"
#include "rules/schedule/inventory.h"

// What can stop a running pod, and what stands in the way.
namespace podberth {

// The Cluster Autoscaler waits no longer than this for a pod to stop, whatever its grace period.
inline constexpr std::int64_t kAutoscalerGraceCap = 600;

const Scaler* scalerOf(const Workload& workload);
// What declares that its pods must not be interrupted, such as "class cas is not evictable".
std::optional<std::string> mustFinish(const Workload& workload);
std::optional<std::int64_t> jobSecondsOf(const Workload& workload);
// A budget that never lets one of its pods be evicted, at any size that the workload can have.
const PdbCoverage* shieldingBudget(const Workload& workload, const Inventory& inventory);
// The local volumes that hold its node against the Cluster Autoscaler.
Strings pinningVolumes(const Workload& workload, const Policy& policy);
// Whether its own selector or affinity asks for spot nodes.
bool asksForSpot(const Pod& pod);

struct Interruption {
  std::string_view cause;
  std::optional<bool> isProtected;  // empty if the input does not say
  std::string detail;
};

// One for each of node-scale-down, consolidation, spot-reclaim, drain, scaler and memory-pressure.
// `cluster` is null where no pools are known.
std::vector<Interruption> interruptionsOf(const Workload& workload, const Policy& policy, const Inventory& inventory,
                                          const Cluster* cluster);

}  // namespace podberth
