#include "rules/engine/rule.h"

namespace podberth {

Severity Rule::severityUnder(const Policy& policy) const {
  const auto setting = policy.rules.find(id);
  return setting != policy.rules.end() ? setting->second.severity.value_or(severity) : severity;
}

std::optional<bool> Rule::fixSetting(const Policy& policy) const {
  const auto setting = policy.rules.find(id);
  return setting != policy.rules.end() ? setting->second.fix : std::nullopt;
}

Finding& Reporter::report(Location location, std::string message) {
  Finding& finding = findings_.emplace_back();
  finding.rule = &rule_;
  finding.severity = rule_.severityUnder(policy);
  finding.location = std::move(location);
  finding.statement = std::move(message);
  return finding;
}

Finding& Reporter::report(const Object& object, Path path, std::string statement) {
  Finding& finding = report(Location(), std::move(statement));
  finding.object = &object;
  finding.path = std::move(path);
  return finding;
}

Finding& Reporter::report(const Workload& workload, Path path, std::string statement) {
  Finding& finding = report(*workload.object, std::move(path), std::move(statement));
  finding.workload = &workload;
  return finding;
}

Finding& Reporter::report(const Pool& pool, Location location, std::string statement) {
  Finding& finding = report(std::move(location), std::move(statement));
  finding.subject = std::make_shared<const Target>(Target{pool.kind, pool.name});
  return finding;
}

}  // namespace podberth
