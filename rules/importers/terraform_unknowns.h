#pragma once

#include "rules/importers/draft.h"
#include "rules/importers/start_up.h"

namespace podberth {

// What a pool's resource sets by an expression that could not be evaluated.
class UnknownSettings {
 public:
  // Takes each such setting out of `values`, and each taint that holds one.
  explicit UnknownSettings(Value& values);

  // Leaves the properties that rest on them unknown, each with a notice.
  void applyTo(PoolDraft& draft) const;

 private:
  void takeFrom(Value& parent);

  std::vector<Value> taken_;
  Strings labels_;  // whose value alone is unknown
};

// Adds settings to a resource's values, by which UnknownSettings leaves open what its start-up scripts may change.
void markUnknown(const StartUpSettings& startUp, Span where, Value& values);

}  // namespace podberth
