#include "rules/engine/consequences.h"

#include <unordered_map>
#include <unordered_set>

#include "rules/engine/identity.h"
#include "rules/engine/rule.h"

namespace podberth {
namespace {

bool explains(const Finding& cause, const Finding& effect) {
  if (cause.rule == effect.rule) return false;
  if (cause.rule->id == effect.causedBy) return cause.workload == effect.workload;
  if (!cause.rule->masks || cause.severity != Severity::Error || effect.workload == nullptr) return false;
  return (effect.rule->basis == Rule::Basis::WholePod ? effect.workload->declared->specPath : effect.path)
      .covers(cause.path);
}

}  // namespace

void dropConsequences(Findings& findings) {
  std::unordered_map<const Object*, std::vector<const Finding*>> byObject;
  for (const Finding& finding : findings) {
    if (finding.object != nullptr) byObject[finding.object].push_back(&finding);
  }
  const auto isExplainedElsewhere = [&](const Finding& effect) {
    const auto others = byObject.find(effect.causeOn);
    return others != byObject.end() && std::ranges::any_of(others->second, [&](const Finding* cause) {
             return cause->rule->id == effect.causedBy;
           });
  };
  std::unordered_set<const Finding*> needless;
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): no group affects another.
  for (auto& [object, group] : byObject) {
    StringViews causing;
    for (const Finding* finding : group) addUnique(causing, finding->causedBy);
    std::vector<const Finding*> causes = group;
    std::erase_if(causes, [&](const Finding* one) { return !one->rule->masks && !contains(causing, one->rule->id); });
    const auto occurrence = [](const Finding* one) { return occurrenceOf(*one); };
    std::ranges::stable_sort(group, {}, occurrence);
    const Finding* kept = nullptr;
    for (const Finding* finding : group) {
      const bool repeats = kept != nullptr && occurrence(kept) == occurrence(finding);
      if (repeats || isExplainedElsewhere(*finding) ||
          std::ranges::any_of(causes, [&](const Finding* cause) { return explains(*cause, *finding); })) {
        needless.insert(finding);
      } else {
        kept = finding;
      }
    }
  }
  // Each finding is tested before anything is moved onto it.
  std::erase_if(findings, [&](const Finding& finding) { return needless.contains(&finding); });
}

}  // namespace podberth
