#include "rules/incidents/history.h"

#include <algorithm>
#include <tuple>

namespace podberth::incidents {
namespace {

constexpr auto kKeyOf = [](const auto* one) -> const ObjectKey& { return one->key; };

template <class Item>
const Item* findIn(const std::vector<const Item*>& sorted, const ObjectKey& key) {
  const auto found = std::ranges::lower_bound(sorted, key, {}, kKeyOf);
  return found != sorted.end() && (*found)->key == key ? *found : nullptr;
}

// Two dumps may overlap.
template <class Item>
void sortOnce(std::vector<const Item*>& items) {
  std::ranges::stable_sort(items, {}, kKeyOf);
  items.erase(std::ranges::unique(items, {}, kKeyOf).begin(), items.end());
}

std::string stemOf(const std::string& name) { return name.substr(0, name.rfind('-')); }

}  // namespace

History::History(const std::vector<const Records*>& inputs) {
  for (const Records* input : inputs) {
    for (const PodRecord& pod : input->pods) pods_.push_back(&pod);
    for (const Record& record : input->others) {
      if (record.isStored || record.key.inNamespace.empty()) records_.push_back(&record);
    }
    for (const Event& event : input->events) events_.push_back(&event);
  }
  sortOnce(pods_);
  sortOnce(records_);
  std::ranges::sort(events_, {},
                    [](const Event* one) { return std::tie(one->about, one->at, one->reason, one->message); });
  for (const PodRecord* pod : pods_) {
    byUid_.emplace(pod->uid, pod);
    byNode_[pod->node].push_back(pod);
    byOwner_[{pod->owner.kind, pod->key.inNamespace, pod->owner.name}].push_back(pod);
    latest_ = std::max({latest_, pod->createdAt, pod->trouble ? pod->trouble->changedAt : 0});
  }
  std::size_t first = 0;
  for (std::size_t i = 0; i < events_.size(); ++i) {
    latest_ = std::max(latest_, events_[i]->at);
    noteCreation(*events_[i]);
    if (i + 1 < events_.size() && events_[i + 1]->about == events_[i]->about) continue;
    eventsByObject_.push_back(Events(events_).subspan(first, i + 1 - first));
    first = i + 1;
  }
}

void History::noteCreation(const Event& event) {
  if (event.reason != "SuccessfulCreate") return;
  const std::string pod = textAfter(event.message, event.about.kind == "StatefulSet" ? "reate Pod " : "Created pod: ");
  if (!pod.empty()) creators_.emplace(event.about.inNamespace + "/" + pod, &event.about);
}

const Record* History::find(const ObjectKey& key) const { return findIn(records_, key); }
const PodRecord* History::findPod(const ObjectKey& key) const { return findIn(pods_, key); }

const PodRecord* History::podWithUid(std::string_view uid) const {
  const auto found = byUid_.find(uid);
  return found != byUid_.end() && !uid.empty() ? found->second : nullptr;
}

Events History::eventsOf(const ObjectKey& key) const {
  return std::ranges::equal_range(events_, key, {}, [](const Event* one) -> const ObjectKey& { return one->about; });
}

std::span<const PodRecord* const> History::podsOn(std::string_view node) const {
  const auto found = byNode_.find(node);
  if (found == byNode_.end()) return {};
  return found->second;
}

std::span<const PodRecord* const> History::podsOf(const ObjectKey& owner) const {
  const auto found = byOwner_.find(owner);
  if (found == byOwner_.end()) return {};
  return found->second;
}

std::span<const Record* const> History::ofKind(const std::string& kind) const {
  return std::ranges::equal_range(records_, kind, {},
                                  [](const Record* one) -> const std::string& { return one->key.kind; });
}

std::span<const Record* const> History::ofKind(const std::string& kind, const std::string& inNamespace) const {
  return std::ranges::equal_range(ofKind(kind), inNamespace, {},
                                  [](const Record* one) -> const std::string& { return one->key.inNamespace; });
}

// Once the Event of its creation has expired, its name still tells: a controller names a pod after itself.
Target History::ownerOfGonePod(const ObjectKey& pod) const {
  if (const auto creator = creators_.find(pod.path()); creator != creators_.end())
    return {creator->second->kind, creator->second->name};
  const std::string stem = stemOf(pod.name);
  if (stem == pod.name) return {};
  const std::string suffix = pod.name.substr(stem.size() + 1);
  if (parseInteger(suffix) && find({"StatefulSet", pod.inNamespace, stem}) != nullptr) return {"StatefulSet", stem};
  constexpr std::size_t kRandomLetters = 5;
  if (suffix.size() != kRandomLetters) return {};
  for (const char* kind : {"ReplicaSet", "Job", "DaemonSet", "ReplicationController"}) {
    if (const ObjectKey owner{kind, pod.inNamespace, stem}; find(owner) != nullptr || byOwner_.contains(owner))
      return {kind, stem};
  }
  if (stemOf(stem) == stem) return {};
  if (find({"Deployment", pod.inNamespace, stemOf(stem)}) != nullptr) return {"ReplicaSet", stem};
  return find({"Job", pod.inNamespace, stemOf(stem)}) != nullptr ? Target{"Job", stemOf(stem)} : Target();
}

std::vector<ObjectKey> History::lineageOf(const ObjectKey& key) const {
  // Owner references can be made to go in a circle.
  constexpr std::size_t kLongestChain = 8;
  std::vector<ObjectKey> lineage{key};
  if (key.kind == "Pod") {
    const PodRecord* pod = findPod(key);
    const Target owner = pod != nullptr ? pod->owner : ownerOfGonePod(key);
    if (owner.kind.empty() || owner.kind == "Node") return lineage;
    lineage.push_back({owner.kind, key.inNamespace, owner.name});
  }
  while (lineage.size() < kLongestChain) {
    const ObjectKey& last = lineage.back();
    const Record* record = find(last);
    ObjectKey above{"Deployment", key.inNamespace, stemOf(last.name)};
    if (record != nullptr) {
      above = {record->owner.kind, key.inNamespace, record->owner.name};
      const bool isMadeByOwner = last.kind == "ReplicaSet" || last.kind == "Job";
      if (above.kind.empty() || (!isMadeByOwner && find(above) == nullptr)) break;
    } else {
      const auto pods = podsOf(last);
      if (last.kind != "ReplicaSet" || (find(above) == nullptr && (pods.empty() || !pods.front()->isOfDeployment)))
        break;
    }
    lineage.push_back(std::move(above));
  }
  return lineage;
}

const Event* lastEvent(Events events, std::string_view reason) {
  const Event* found = nullptr;
  for (const Event* event : events) {
    if (event->reason == reason) found = event;
  }
  return found;
}

std::string textAfter(std::string_view text, std::string_view lead, std::string_view stops) {
  const std::size_t at = text.find(lead);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + lead.size());
  return std::string(text.substr(0, text.find_first_of(stops)));
}

}  // namespace podberth::incidents
