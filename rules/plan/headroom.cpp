#include "rules/plan/headroom.h"

namespace podberth {

Headroom headroomFor(const Resolved& workload, std::int64_t existing, Layout& layout) {
  using Growth = Strategy::Growth;
  constexpr std::int64_t kMostTried = 1'000'000;
  // If a pool with no maximum takes this many more, no constraint is about to stop it.
  constexpr std::int64_t kProbe = 200;
  const Cluster::WhatIf undo(layout.cluster);
  std::deque<Batch> batches{Batch{workload, newPodOf(workload, existing, "", layout.evaluation), kMostTried, existing}};
  Batch& batch = batches.front();
  Tasks tasks(layout, batches);
  Task& task = tasks.all.front();
  const auto placedWith = [&](Growth growth) {
    Placer(layout, {.growth = growth, .isSure = true}).place(tasks.all);
    return batch.count - task.left;
  };
  Headroom headroom{workload, placedWith(Growth::None)};
  batch.count = placedWith(Growth::BoundedPools) + kProbe;
  task.left = kProbe;
  const std::int64_t placed = placedWith(Growth::WithinBounds);
  if (task.left == 0) return headroom;
  headroom.inAll = placed;
  Pending next;
  explainRefusal(batch.podAt(placed, layout.evaluation), layout, next);
  headroom.reasons = std::move(next.reasons);
  return headroom;
}

}  // namespace podberth
