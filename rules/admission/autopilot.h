#pragma once

#include "rules/model/pod.h"

namespace podberth {

// Rewrites a defaulted pod's CPU and memory as GKE Autopilot does for its general-purpose compute class.
void applyAutopilot(Pod& pod, bool daemon, bool bursting);
// Why Autopilot will not admit the pod at all, if it will not.
std::optional<std::string> autopilotRefusal(Pod pod, bool daemon);

}  // namespace podberth
