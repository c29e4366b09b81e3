#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rules/autoscaler/autoscaler.h"

// What can stop a running pod, and what stands in the way.
namespace podberth {

// The Cluster Autoscaler waits no longer than this for a pod to stop, whatever its grace period.
inline constexpr std::int64_t kAutoscalerGraceCap = 600;

const Scaler* scalerOf(const EffectiveWorkload& workload);
// What declares that its pods must not be interrupted, such as "class cas is not evictable".
std::optional<std::string> mustFinish(const EffectiveWorkload& workload);
std::optional<std::int64_t> jobSecondsOf(const EffectiveWorkload& workload);

// Whether its own selector or affinity asks for spot nodes.
bool asksForSpot(const Pod& pod);

struct Interruption {
  std::string_view cause;
  std::optional<bool> isProtected;  // empty if the input does not say
  std::string detail;

  bool operator==(const Interruption&) const = default;
};

// One for each of node-scale-down, consolidation, spot-reclaim, drain, scaler and memory-pressure.
// `pools` is null where none are known.
std::vector<Interruption> interruptionsOf(const EffectiveWorkload& workload, const Evaluation& evaluation,
                                          PoolFitCache* pools);

}  // namespace podberth
