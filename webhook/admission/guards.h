#pragma once

#include <vector>
#include "webhook/admission/decision.h"

namespace podberth {

// Warnings on what a change to a Node's labels or taints will do.
std::vector<Remark> guardNode(const Hearing& hearing);
// A warning on a PodDisruptionBudget that can never allow an eviction.
std::vector<Remark> guardBudget(const Hearing& hearing);

}  // namespace podberth
