#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

void filterNodeAffinity(const PodRequirements& requirements, const NodeShape& shape, FilterResult& fit) {
  Selection selection = select(requirements.alternatives, shape);
  for (const Requirement* unmet : selection.unmet) fit.reasons.emplace_back(refusal::Unselected{unmet});
  for (std::string& unknown : selection.unchecked) fit.unchecked.push_back(std::move(unknown));
  for (const Preference& preference : requirements.preferred) {
    const Term& term = preference.term;
    if (!term.isEmpty() && select(term.labels, term.fields, shape).isCertain()) fit.preference += preference.weight;
  }
}

}  // namespace

const Plugin kNodeAffinity{.filterShape = filterNodeAffinity};

}  // namespace podberth
