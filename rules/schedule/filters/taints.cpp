#include "rules/schedule/filters/filters.h"

namespace podberth {

void filterTaints(const Demand& demand, const NodeShape& shape, Fit& fit) {
  // With nodeName the scheduler is skipped, and the kubelet minds NoExecute alone.
  const bool scheduled = !demand.skipsScheduler;
  if (scheduled && shape.cordoned && !demand.tolerates(cordonTaint(), shape.provider))
    fit.reasons.emplace_back(refusal::Cordoned{});
  for (const Taint& taint : shape.taints) {
    if ((shape.cordoned && taint == cordonTaint()) || demand.tolerates(taint, shape.provider)) continue;
    if (taint.effect == kPreferNoSchedule) fit.avoided = true;
    if (taint.effect == kNoExecute || (scheduled && taint.effect == kNoSchedule))
      fit.reasons.emplace_back(refusal::Untolerated{{&taint}});
  }
}

}  // namespace podberth
