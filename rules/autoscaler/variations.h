#pragma once

#include <vector>

#include "rules/model/pool.h"
#include "rules/scheduler/snapshot/pod_info.h"

namespace podberth {

// The different nodes that a declared pool can have, as far as these pods can tell them apart. Zones are left open.
std::vector<NodeShape> variationsOf(const Pool& pool, const std::vector<const PodTraits*>& pods);

}  // namespace podberth
