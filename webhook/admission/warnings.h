#pragma once

#include <vector>
#include "webhook/admission/decision.h"

namespace podberth {

// Warnings on what a change to a Node's labels or taints will do.
std::vector<AdmissionMessage> nodeWarnings(const AdmissionContext& context);
// A warning on a PodDisruptionBudget that can never allow an eviction.
std::vector<AdmissionMessage> budgetWarnings(const AdmissionContext& context);

}  // namespace podberth
