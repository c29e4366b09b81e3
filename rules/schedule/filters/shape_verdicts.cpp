#include "rules/schedule/filters/shape_verdicts.h"

#include "rules/schedule/filters/filters.h"

namespace podberth {
namespace {

Fit verdictOn(const Demand& demand, const NodeShape& shape) {
  Fit verdict;
  filterNodeAffinity(demand, shape, verdict);
  filterTaints(demand, shape, verdict);
  return verdict;
}

}  // namespace

const Fit& ShapeVerdicts::of(NodeIndex node) {
  return byName_ ? latest_ = verdictOn(demand_, cluster_[node].state.shape()) : ofLook(cluster_.briefs()[node].look);
}

const Fit& ShapeVerdicts::ofLook(std::uint32_t look) {
  if (look >= known_.size()) known_.resize(look + 1);
  if (!known_[look]) known_[look] = verdictOn(demand_, *cluster_.looks()[look]);
  return *known_[look];
}

}  // namespace podberth
