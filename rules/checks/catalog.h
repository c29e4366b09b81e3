#pragma once

#include "rules/engine/rule.h"

namespace podberth {

#define RULE(name) extern const Rule name;
#include "rules/checks/catalog.inc"
#undef RULE

Catalog catalog();
const Rule* findRule(std::string_view id);
StringViews ruleIds();

// unreadable-input has no hook, since only a front end knows what it could not read.
void reportUnreadable(const InputError& fault, const Policy& policy, Findings& findings);

}  // namespace podberth
