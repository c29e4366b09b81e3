#pragma once

#include <compare>
#include <functional>
#include <string_view>

#include "rules/engine/finding.h"

// When two findings are the same one, from the widest sense to the narrowest.
namespace podberth {

// Which rule fired on which object. Baselines and SARIF fingerprints go by this, so it must never change.
struct FindingSubject {
  std::string_view rule;
  std::string_view kind;
  std::string_view inNamespace;
  std::string_view name;

  auto operator<=>(const FindingSubject&) const = default;
};

// One fault of that object, whatever its values and wherever it is written. Admission asks if an update adds one.
struct Violation {
  FindingSubject subject;
  std::string_view variant;
  std::string_view className;
  Severity severity;

  auto operator<=>(const Violation&) const = default;
};

// One fault at one place. Environments and pod templates that share a field report it alike, and it is shown once.
// These sort in the order of the files.
struct Occurrence {
  std::string_view file;
  std::uint32_t line;
  std::uint32_t column;
  FindingSubject subject;
  std::string_view statement;
  std::string_view path;
  std::string_view environment;

  auto operator<=>(const Occurrence&) const = default;
};

// Each borrows from the finding.
FindingSubject subjectOf(const Finding& finding);
Violation violationOf(const Finding& finding);
Occurrence occurrenceOf(const Finding& finding);

// Drops the findings that `drops` picks, and says how many different ones they were.
std::size_t dropCounting(Findings& findings, const std::function<bool(const Finding&)>& drops);
// Sorts located findings by occurrence, and keeps the first of each.
void keepEachOnce(Findings& findings);

}  // namespace podberth
