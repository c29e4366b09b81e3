#pragma once

#include "rules/engine/rule.h"
#include "rules/model/reader/unjudged.h"

namespace podberth {

#define RULE(name) extern const Rule name;
#include "rules/checks/catalog.inc"
#undef RULE

const Catalog& catalog();

// not-judged and unreadable-input have no hook, since only a front end knows what it could not follow or read.
void reportUnjudged(const Unjudged& unjudged, const Policy& policy, Findings& findings);
void reportUnreadable(const InputError& fault, const Policy& policy, Findings& findings);

}  // namespace podberth
