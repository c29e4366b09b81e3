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
  if (known_[look] > 0) return distinct_[known_[look] - 1U];
  latest_ = verdictOn(demand_, *cluster_.looks()[look]);
  // One for each of thousands of unlike Nodes and thousands of pods would not fit in memory, but few differ.
  constexpr std::size_t kMostKept = 64;
  const auto same = std::ranges::find_if(distinct_, [this](const Fit& one) {
    return one.reasons == latest_.reasons && one.preference == latest_.preference && one.avoided == latest_.avoided &&
           one.unchecked == latest_.unchecked;
  });
  const auto index = static_cast<std::size_t>(same - distinct_.begin());
  if (index == kMostKept) return latest_;
  if (index == distinct_.size()) distinct_.push_back(latest_);
  known_[look] = static_cast<std::uint8_t>(index + 1);
  return distinct_[index];
}

}  // namespace podberth
