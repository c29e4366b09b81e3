#include "rules/scheduler/plugins/filters.h"

namespace podberth {

void filterPodCount(const NodeInfo& node, FilterResult& fit) {
  const Room room = node.room(kPods);
  if (!room.size) return;
  if (room.used >= *room.size) {
    fit.reasons.emplace_back(refusal::TooManyPods{room.size->units(), contains(node.shape().estimate.assumed, kPods)});
  } else if (room.used >= *room.sure() && !fit.tight) {
    fit.tight = refusal::TooManyPods{room.sure()->units()};
  }
}

}  // namespace podberth
