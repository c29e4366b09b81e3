#pragma once

#include "rules/schedule/fit.h"

// The scheduler's filters that need no other node, one to a file. Each adds every reason that it finds.
namespace podberth {

// These two read only the shape, so nodes that look alike share an answer.
void filterNodeAffinity(const Demand& demand, const NodeShape& shape, Fit& fit);
void filterTaints(const Demand& demand, const NodeShape& shape, Fit& fit);

void filterResources(const Demand& demand, const NodeState& node, Fit& fit);
void filterPodCount(const NodeState& node, Fit& fit);
// Not the scheduler's own: it stands for the requests that an operator will write.
void filterWholeNode(const Demand& demand, const NodeState& node, Fit& fit);
void filterHostPorts(const Demand& demand, const NodeState& node, Fit& fit);

}  // namespace podberth
