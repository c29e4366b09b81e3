#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "rules/incidents/records.h"

namespace podberth::incidents {

using Events = std::span<const Event* const>;

// An index of one cluster's records, by name and by owner. The records must outlive it.
class History {
 public:
  explicit History(const std::vector<const Records*>& inputs);

  // Each in the order of their keys.
  const std::vector<const PodRecord*>& pods() const { return pods_; }
  const std::vector<const Record*>& records() const { return records_; }
  // Those of each object, oldest first.
  const std::vector<Events>& eventsByObject() const { return eventsByObject_; }
  std::size_t eventCount() const { return events_.size(); }

  // Both are null if it is absent.
  const Record* find(const ObjectKey& key) const;
  const PodRecord* findPod(const ObjectKey& key) const;
  const PodRecord* podWithUid(std::string_view uid) const;
  Events eventsOf(const ObjectKey& key) const;
  std::span<const PodRecord* const> podsOn(std::string_view node) const;
  std::span<const PodRecord* const> podsOf(const ObjectKey& owner) const;
  std::span<const Record* const> ofKind(const std::string& kind) const;
  std::span<const Record* const> ofKind(const std::string& kind, const std::string& inNamespace) const;

  // The object, then each controller above it. It also knows those of a Pod that is gone.
  std::vector<ObjectKey> lineageOf(const ObjectKey& key) const;
  // The latest time on record, which is about when a dump was made.
  Time latest() const { return latest_; }

 private:
  void noteCreation(const Event& event);
  Target ownerOfGonePod(const ObjectKey& pod) const;

  std::vector<const PodRecord*> pods_;
  std::vector<const Record*> records_;
  std::vector<const Event*> events_;
  std::vector<Events> eventsByObject_;
  std::unordered_map<std::string_view, const PodRecord*> byUid_;
  std::unordered_map<std::string_view, std::vector<const PodRecord*>> byNode_;
  std::map<ObjectKey, std::vector<const PodRecord*>> byOwner_;
  std::unordered_map<std::string, const ObjectKey*> creators_;  // by the Pod's path
  Time latest_ = 0;
};

// The last one with this reason, or null.
const Event* lastEvent(Events events, std::string_view reason);
// What follows `lead` in the text, up to any of `stops`. Empty if it has no `lead`.
std::string textAfter(std::string_view text, std::string_view lead, std::string_view stops = " ,:;\"'");

}  // namespace podberth::incidents
