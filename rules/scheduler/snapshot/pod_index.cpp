#include "rules/scheduler/snapshot/pod_index.h"

#include <set>

namespace podberth {

PodInfo& PodIndex::add(PodInfo podInfo) {
  PodInfo& kept = pods_.emplace_back(std::move(podInfo));
  lowestPriority_ = std::min(lowestPriority_, kept.priority);
  for (const Mount& mount : kept.mounts) {
    // A claim that is yet to be made from a template is this pod's alone.
    if (mount.claim != nullptr && (!mount.use->made || mount.claim != &*mount.use->made))
      byClaim_[mount.claim].push_back(&kept);
  }
  return kept;
}

const PodIndex::ByValue& PodIndex::byLabel(const std::string& key) {
  ByValue& index = byLabel_[key];
  for (; index.done < pods_.size(); ++index.done) {
    const PodInfo& podInfo = pods_[index.done];
    if (const std::string* value = valueOf(*podInfo.labels, key)) index.pods[*value].push_back(&podInfo);
  }
  return index;
}

void PodIndex::forEachSelected(const PodSelector& selector, const std::function<void(const PodInfo&, Truth)>& visit) {
  if (selector.labels() == nullptr) return;
  const auto consider = [&](const PodInfo& podInfo) {
    const Truth truth = podInfo.node != kNoNode ? selector.selects(podInfo, *facts_) : Truth::No;
    if (truth != Truth::No) visit(podInfo, truth);
  };
  std::optional<std::vector<const PodInfos*>> rarest;
  std::size_t fewest = 0;
  for (const Requirement& requirement : selector.labels()->requirements) {
    if (requirement.op != Operator::In) continue;
    const ByValue& index = byLabel(requirement.key);
    std::vector<const PodInfos*> lists;
    std::size_t count = 0;
    for (const std::string& value : std::set(requirement.values.begin(), requirement.values.end())) {
      if (const auto found = index.pods.find(value); found != index.pods.end())
        count += lists.emplace_back(&found->second)->size();
    }
    if (rarest && count >= fewest) continue;
    rarest = std::move(lists);
    fewest = count;
  }
  if (!rarest) {
    for (const PodInfo& podInfo : pods_) consider(podInfo);
    return;
  }
  for (const PodInfos* list : *rarest) {
    for (const PodInfo* podInfo : *list) consider(*podInfo);
  }
}

void PodIndex::indexRepulsions() {
  for (; repulsionsDone_ < pods_.size(); ++repulsionsDone_) {
    const PodInfo& podInfo = pods_[repulsionsDone_];
    for (const PodTerm& term : podInfo.pod->antiAffinity) {
      const PodSelector selector(term, podInfo);
      if (selector.labels() == nullptr) continue;
      const auto [entry, isNew] =
          repulsionNumbers_.try_emplace({&term, podInfo.inNamespace, *selector.labels()}, repulsions_.size());
      if (isNew) {
        repulsionSelectors_.add(*selector.labels(), repulsions_.size());
        repulsions_.push_back({&term, selector});
      }
      repulsions_[entry->second].owners.push_back(&podInfo);
    }
  }
}

void PodIndex::forEachRepelling(const PodTraits& pod,
                                const std::function<void(const PodInfo&, const PodTerm&, Truth)>& visit) {
  indexRepulsions();
  for (const std::size_t number : repulsionSelectors_.candidates(*pod.labels)) {
    const Repulsion& repulsion = repulsions_[number];
    const Truth truth = repulsion.selector.selects(pod, *facts_);
    if (truth == Truth::No) continue;
    for (const PodInfo* owner : repulsion.owners) {
      if (owner->node != kNoNode) visit(*owner, *repulsion.term, truth);
    }
  }
}

const PodInfo* PodIndex::userOf(const Claim& claim) const {
  const auto users = byClaim_.find(&claim);
  if (users == byClaim_.end()) return nullptr;
  const auto placed = std::ranges::find_if(users->second, [](const PodInfo* user) { return user->node != kNoNode; });
  return placed != users->second.end() ? *placed : nullptr;
}

}  // namespace podberth
