#include "rules/engine/identity.h"

#include <set>

#include "rules/engine/rule.h"

namespace podberth {

FindingSubject subjectOf(const Finding& finding) {
  return {finding.rule->id, finding.kind(), finding.inNamespace(), finding.name()};
}

Violation violationOf(const Finding& finding) {
  return {subjectOf(finding), finding.variant,
          finding.workload != nullptr ? std::string_view(finding.workload->className) : "", finding.severity};
}

Occurrence occurrenceOf(const Finding& finding) {
  const Location& at = finding.location;
  return {at.file(),          at.line, at.column, subjectOf(finding), finding.statement, finding.path.pointer(),
          finding.environment};
}

std::size_t dropCounting(Findings& findings, const std::function<bool(const Finding&)>& drops) {
  Findings dropped;
  Findings kept;
  for (; !findings.empty(); findings.pop_front())
    (drops(findings.front()) ? dropped : kept).push_back(std::move(findings.front()));
  findings = std::move(kept);
  // Twins in two environments are not located yet, and only their objects tell them apart.
  std::set<std::pair<const Object*, Occurrence>> distinct;
  for (const Finding& finding : dropped) distinct.emplace(finding.object, occurrenceOf(finding));
  return distinct.size();
}

void keepEachOnce(Findings& findings) {
  const auto occurrence = [](const Finding* one) { return occurrenceOf(*one); };
  std::vector<Finding*> order;
  order.reserve(findings.size());
  for (Finding& finding : findings) order.push_back(&finding);
  std::ranges::stable_sort(order, {}, occurrence);
  Findings sorted;
  for (Finding* finding : order) {
    if (sorted.empty() || occurrenceOf(sorted.back()) != occurrenceOf(*finding)) {
      sorted.push_back(std::move(*finding));
    } else if (finding->object != sorted.back().object) {
      sorted.back().twins.push_back(finding->object);
    }
  }
  findings = std::move(sorted);
}

}  // namespace podberth
