#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

// A cordon counts as a taint here, so this is NodeUnschedulable too.
void filterTaints(const PodRequirements& requirements, const NodeShape& shape, FilterResult& fit) {
  // With nodeName the scheduler is skipped, and the kubelet minds NoExecute alone.
  const bool scheduled = !requirements.skipsScheduler;
  if (scheduled && shape.cordoned && !requirements.tolerates(cordonTaint(), shape.provider))
    fit.reasons.emplace_back(refusal::Cordoned{});
  for (const Taint& taint : shape.taints) {
    if ((shape.cordoned && taint == cordonTaint()) || requirements.tolerates(taint, shape.provider)) continue;
    if (taint.effect == kPreferNoSchedule) fit.avoided = true;
    if (taint.effect == kNoExecute || (scheduled && taint.effect == kNoSchedule))
      fit.reasons.emplace_back(refusal::Untolerated{{&taint}});
  }
}

}  // namespace

const Plugin kTaintToleration{.filterShape = filterTaints};

}  // namespace podberth
