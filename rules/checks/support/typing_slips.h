#pragma once

#include "rules/engine/rule.h"

namespace podberth {

// Reports entries that stand beside the map that they were meant for, and placement keys that are written twice.
void checkTypingSlips(const PodLayers& layers, const Field& layer, const Workload& workload, Reporter& reporter);

}  // namespace podberth
