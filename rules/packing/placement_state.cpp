#include "rules/packing/placement_state.h"

#include <algorithm>

#include "rules/scheduler/snapshot/pod_selector.h"
#include "rules/scheduler/snapshot/selector_index.h"

namespace podberth {

PlacementStates::PlacementStates(ScalableSnapshot& snapshot, std::deque<PodEquivalenceGroup>& podGroups) {
  all.reserve(podGroups.size());
  for (PodEquivalenceGroup& podGroup : podGroups) {
    const NodePreferences& preferences = preferencesOf(snapshot.verdictsFor(*podGroup.model.requirements), snapshot);
    PlacementState& placement =
        all.emplace_back(PlacementState{&podGroup, &preferences, &backlogs_[preferences.home], podGroup.count});
    *placement.backlog = *placement.backlog + (placement.each() * podGroup.count);
    const auto share = [&](std::int64_t Amounts::* part) {
      return static_cast<double>(placement.each().*part) /
             static_cast<double>(std::max<std::int64_t>(preferences.largestNode.*part, 1));
    };
    placement.size = podGroup.model.requirements->takesNode ? 2 : share(&Amounts::cpu) + share(&Amounts::memory);
    placement.isConstrained = podGroup.isConstrained();
  }
  linkFollowers(snapshot.cluster.facts());
}

const NodePreferences& PlacementStates::preferencesOf(NodeClassCache& verdicts, const ScalableSnapshot& snapshot) {
  const auto [entry, isNew] = preferences_.try_emplace(&verdicts, NodePreferences{&verdicts});
  NodePreferences& preferences = entry->second;
  if (!isNew) return preferences;
  const auto nodeClasses = static_cast<std::uint32_t>(snapshot.cluster.nodeClasses().size());
  for (std::uint32_t nodeClass = 0; nodeClass < nodeClasses; ++nodeClass) {
    if (const FilterResult& verdict = verdicts.ofNodeClass(nodeClass); verdict.fits())
      addUnique(preferences.tiers, Tier::of(verdict));
  }
  for (NodeIndex node = 0; verdicts.mindsNames() && node < snapshot.cluster.size(); ++node) {
    if (const FilterResult& verdict = verdicts.of(node); verdict.fits())
      addUnique(preferences.tiers, Tier::of(verdict));
  }
  std::ranges::sort(preferences.tiers);
  for (std::uint32_t nodeClass = 0; nodeClass < nodeClasses; ++nodeClass) {
    if (const FilterResult& verdict = verdicts.ofNodeClass(nodeClass);
        verdict.fits() && Tier::of(verdict) == preferences.tiers.front())
      preferences.home.push_back(nodeClass);
  }
  for (const NodeOption& option : snapshot.options()) {
    if (!verdicts.ofNodeClass(option.nodeClass).fits()) continue;
    preferences.nodeGroups.insert(option.nodeGroup);
    preferences.largestNode = std::max(preferences.largestNode, option.freeResources.sure);
  }
  return preferences;
}

void PlacementStates::linkFollowers(const ClusterFacts& facts) {
  std::vector<std::pair<PlacementState*, PodSelector>> drawn;
  SelectorIndex index;
  for (PlacementState& placement : all) {
    const PodInfo& pod = placement.podGroup->model;
    if (pod.pod->podAffinity.empty()) continue;
    const PodSelector selector(pod.pod->podAffinity.front(), pod);
    // One that is drawn to its own kind can start anywhere.
    if (selector.labels() == nullptr || selector.selects(pod, facts) == Truth::Yes) continue;
    index.add(*selector.labels(), drawn.size());
    drawn.emplace_back(&placement, selector);
  }
  for (PlacementState& placement : drawn.empty() ? std::span<PlacementState>() : std::span(all)) {
    for (const std::size_t number : index.candidates(*placement.podGroup->model.labels)) {
      auto& [follower, selector] = drawn[number];
      if (selector.selects(placement.podGroup->model, facts) == Truth::No) continue;
      follower->follows = true;
      placement.followers.push_back(follower);
    }
  }
}

}  // namespace podberth
