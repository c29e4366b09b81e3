#include "rules/schedule/filters/filters.h"

namespace podberth {

void filterNodeAffinity(const Demand& demand, const NodeShape& shape, Fit& fit) {
  Selection selection = select(demand.alternatives, shape);
  for (const Requirement* unmet : selection.unmet) fit.reasons.emplace_back(refusal::Unselected{unmet});
  for (std::string& unknown : selection.unchecked) fit.unchecked.push_back(std::move(unknown));
  for (const Preference& preference : demand.preferred) {
    const Term& term = preference.term;
    if (!term.isEmpty() && select(term.labels, term.fields, shape).isCertain()) fit.preference += preference.weight;
  }
}

}  // namespace podberth
