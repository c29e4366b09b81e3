#pragma once

#include "rules/model/neighbours.h"
#include "rules/model/pod.h"

// What happens to a pod between its template and the scheduler, in the order that it happens.
namespace podberth {

// The DaemonSet controller's own tolerations.
void addDaemonTolerations(Pod& pod);
// The API server's: requests follow limits.
void defaultRequests(Pod& pod);
// Admission plugins.
void applyLimitRange(const LimitRange& range, Pod& pod);
void addDefaultTolerations(Pod& pod);
void applyRuntimeClass(const RuntimeClass& runtime, Pod& pod);

}  // namespace podberth
