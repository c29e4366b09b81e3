#pragma once

#include "rules/machines/allocatable.h"
#include "rules/model/pool.h"

namespace podberth {

// Replaces the shapes of a Karpenter NodePool with those of the machine types that its requirements allow. Returns
// false, having changed nothing, if the table cannot tell which those are.
bool resolveMachines(Pool& pool, const Hardware& hardware, bool autoMode);

}  // namespace podberth
