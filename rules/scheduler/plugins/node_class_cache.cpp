#include "rules/scheduler/plugins/node_class_cache.h"

#include "rules/scheduler/plugins/filters.h"

namespace podberth {
namespace {

FilterResult verdictOn(const PodRequirements& requirements, const NodeShape& shape) {
  FilterResult verdict;
  filterNodeAffinity(requirements, shape, verdict);
  filterTaints(requirements, shape, verdict);
  return verdict;
}

}  // namespace

const FilterResult& NodeClassCache::of(NodeIndex node) {
  return byName_ ? latest_ = verdictOn(requirements_, cluster_[node].state.shape())
                 : ofNodeClass(cluster_.summaries()[node].nodeClass);
}

const FilterResult& NodeClassCache::ofNodeClass(std::uint32_t nodeClass) {
  if (nodeClass >= known_.size()) known_.resize(nodeClass + 1);
  if (known_[nodeClass] > 0) return distinct_[known_[nodeClass] - 1U];
  latest_ = verdictOn(requirements_, *cluster_.nodeClasses()[nodeClass]);
  // One for each of thousands of unlike Nodes and thousands of pods would not fit in memory, but few differ.
  constexpr std::size_t kMostKept = 64;
  const auto same = std::ranges::find_if(distinct_, [this](const FilterResult& one) {
    return one.reasons == latest_.reasons && one.preference == latest_.preference && one.avoided == latest_.avoided &&
           one.unchecked == latest_.unchecked;
  });
  const auto index = static_cast<std::size_t>(same - distinct_.begin());
  if (index == kMostKept) return latest_;
  if (index == distinct_.size()) distinct_.push_back(latest_);
  known_[nodeClass] = static_cast<std::uint8_t>(index + 1);
  return distinct_[index];
}

}  // namespace podberth
