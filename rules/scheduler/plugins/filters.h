#pragma once

#include "rules/scheduler/framework/filter_result.h"

// The scheduler's filters that need no other node, one to a file. Each adds every reason that it finds.
namespace podberth {

// These two read only the shape, so nodes that look alike share an answer.
void filterNodeAffinity(const PodRequirements& requirements, const NodeShape& shape, FilterResult& fit);
void filterTaints(const PodRequirements& requirements, const NodeShape& shape, FilterResult& fit);

void filterResources(const PodRequirements& requirements, const NodeInfo& node, FilterResult& fit);
void filterPodCount(const NodeInfo& node, FilterResult& fit);
// Not the scheduler's own: it stands for the requests that an operator will write.
void filterWholeNode(const PodRequirements& requirements, const NodeInfo& node, FilterResult& fit);
void filterHostPorts(const PodRequirements& requirements, const NodeInfo& node, FilterResult& fit);

}  // namespace podberth
