#pragma once

#include "rules/scheduler/snapshot/pod_info.h"

namespace podberth {

// A pod spec with all that the scheduler would read of the pod on this node, but for its volumes. What the node's
// labels cannot settle is left out, as the plan left it unchecked.
Value podSpecOf(const PodInfo& pod, const NodeShape& node);

}  // namespace podberth
