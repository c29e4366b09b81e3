#include "rules/incidents/problem.h"

namespace podberth::incidents {

std::optional<EffectiveWorkload> Inquest::templateOf(const std::vector<ObjectKey>& lineage) const {
  for (const ObjectKey& key : lineage) {
    const Object* object = objectOf(key);
    if (object != nullptr && !object->workloads.empty()) return evaluation.resolve(object->workloads.front());
  }
  return std::nullopt;
}

std::string Inquest::whyNoEvent() const {
  if (evaluation.facts().withholds("Event")) return "this user may not list all Events";
  if (history.eventCount() == 0 && !evaluation.facts().lists("Event")) return "the input has no Events";
  return "no Event says more, and Events expire after about an hour";
}

}  // namespace podberth::incidents
