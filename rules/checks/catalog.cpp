#include "rules/checks/catalog.h"

#include <array>

namespace podberth {

Catalog catalog() {
  static constexpr std::array kRules{
#define RULE(name) &(name),
#include "rules/checks/catalog.inc"
#undef RULE
  };
  return kRules;
}

const Rule* findRule(std::string_view id) {
  const auto found = std::ranges::find(catalog(), id, &Rule::id);
  return found != catalog().end() ? *found : nullptr;
}

StringViews ruleIds() {
  StringViews ids;
  for (const Rule* rule : catalog()) ids.push_back(rule->id);
  return ids;
}

}  // namespace podberth
