#include "lint/diff/loosening.h"

#include <fmt/format.h>
#include "lint/diff/items.h"
#include "rules/checks/catalog.h"

namespace podberth {

namespace {

std::string matchText(const Match& match) {
  Strings parts;
  for (const auto& [name, pattern] : {std::pair("namespace", &match.inNamespace),
                                      {"kind", &match.kind},
                                      {"name", &match.name},
                                      {"class", &match.className}}) {
    if (*pattern) parts.push_back(fmt::format("{} {}", name, (*pattern)->text()));
  }
  for (const auto& [key, pattern] : match.labels) parts.push_back(fmt::format("label {}={}", key, pattern.text()));
  return parts.empty() ? "everything" : join(parts);
}

}  // namespace

Leniency::Leniency(const Options& options) {
  const auto add = [this](const LoadedPolicy& loaded, const std::string& environment) {
    const auto allow = [&](const std::string& phrase) {
      if (!allowances.contains(phrase)) allowances.insert(phrase + within(environment));
    };
    for (const Waiver& one : loaded.policy.waivers)
      allow(fmt::format("waives {} for {}{}", one.rule, matchText(one.match),
                        one.until.empty() ? "" : " until " + one.until));
    for (const std::string& text : loaded.layout.excludeAsWritten) allow("excludes " + text);
    for (const std::string& rule : loaded.policy.selfWaivers) allow("lets objects waive " + rule);
    for (const Pattern& kind : loaded.policy.makesNoPods) allow("takes " + kind.text() + " to make no pods");
    for (const Rule* rule : catalog()) severities[{rule->id, environment}] = rule->severityUnder(loaded.policy);
  };
  Options own = options;
  own.policy.withoutPools = true;
  const Setup setup(own);
  add(setup.loaded, "");
  for (const DeclaredEnvironment& environment : setup.loaded.layout.environments) {
    own.policy.environment = environment.name;
    environments.insert(environment.name);
    add(Setup(own).loaded, environment.name);
  }
}

Strings Leniency::beyond(const Leniency& before) const {
  Strings phrases;
  if (before.severities.empty()) return phrases;
  std::ranges::set_difference(allowances, before.allowances, std::back_inserter(phrases));
  for (const std::string& name : before.environments) {
    if (!environments.contains(name)) phrases.push_back("drops environment " + name);
  }
  std::set<std::string_view> everywhere;
  for (const auto& [where, severity] : severities) {
    const auto& [rule, environment] = where;
    const auto old = before.severities.find(where);
    if (old == before.severities.end() || severity >= old->second || everywhere.contains(rule)) continue;
    if (environment.empty()) everywhere.insert(rule);
    phrases.push_back(
        fmt::format("lowers {} from {} to {}{}", rule, nameOf(old->second), nameOf(severity), within(environment)));
  }
  return phrases;
}

}  // namespace podberth
