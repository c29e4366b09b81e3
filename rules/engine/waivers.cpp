#include "rules/engine/waivers.h"

#include <fmt/format.h>

#include <chrono>

#include "rules/engine/identity.h"

namespace podberth {

bool Waivers::covers(const Finding& finding, std::span<const Ignore> more) {
  bool covered = false;
  const auto use = [&](const void* waiver) {
    used_.insert(waiver);
    covered = true;
  };
  for (const Waiver& waiver : policy_->waivers) {
    if (waiver.rule != finding.rule->id || hasExpired(waiver)) continue;
    const bool applies = finding.object != nullptr ? matches(waiver.match, *finding.object, finding.workload)
                                                   : matches(waiver.match, finding.kind(), finding.name());
    if (applies) use(&waiver);
  }
  if (finding.object == nullptr) return covered;
  for (const auto& ignores : {std::span<const Ignore>(finding.object->ignores), more}) {
    for (const Ignore& ignore : ignores) {
      if (ignore.rule == finding.rule->id && (ignore.scope.covers(finding.path) || finding.path.covers(ignore.scope)))
        use(&ignore);
    }
  }
  return covered;
}

std::size_t Waivers::apply(Findings& findings) {
  return dropCounting(findings, [this](const Finding& finding) { return covers(finding); });
}

std::string dateOf(std::int64_t unixSeconds) {
  const std::chrono::sys_seconds time{std::chrono::seconds(unixSeconds)};
  const std::chrono::year_month_day date{std::chrono::floor<std::chrono::days>(time)};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

}  // namespace podberth
