#pragma once

#include "rules/engine/rule.h"

namespace podberth {

#define RULE(name) extern const Rule name;
#include "rules/checks/catalog.inc"
#undef RULE

Catalog catalog();
const Rule* findRule(std::string_view id);
StringViews ruleIds();

}  // namespace podberth
