#pragma once

#include "rules/evaluation/evaluation.h"

namespace podberth {

// Whether the pod is within all of the quota's scopes.
bool appliesTo(const Quota& quota, const Pod& pod, const ClusterFacts& facts);
// What one pod counts for, under the names that a ResourceQuota uses.
Resources quotaUsageOf(const Pod& pod);
// A resource of which one pod alone would use more than the quota allows, if there is one.
const std::string* exceededByOne(const Quota& quota, const Resources& usage);

}  // namespace podberth
