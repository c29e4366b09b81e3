#include "rules/schedule/filters/shape_verdicts.h"

#include "rules/schedule/filters/filters.h"

namespace podberth {

const Fit& ShapeVerdicts::of(NodeIndex node) {
  const std::size_t key = byName_ ? node : cluster_[node].look;
  if (key >= known_.size()) known_.resize(key + 1);
  std::optional<Fit>& verdict = known_[key];
  if (verdict) return *verdict;
  const NodeShape& shape = cluster_[node].state.shape();
  filterNodeAffinity(demand_, shape, verdict.emplace());
  filterTaints(demand_, shape, *verdict);
  return *verdict;
}

}  // namespace podberth
