#pragma once

#include "rules/model/pool.h"
#include "rules/scheduler/plugins/volume_binding.h"

// Where a pod's volumes let it go.
namespace podberth {

bool hasConfinedVolume(const PodInfo& pod);
// Empty if some node of the pool suits both the pod and its volumes. Else `texts` has the reasons in words.
std::vector<Reason> volumeRefusals(const PodInfo& pod, const VolumeBindingFilter& volumes, const Pool& pool,
                                   Strings& texts);

}  // namespace podberth
