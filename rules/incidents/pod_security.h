#pragma once

#include "rules/document/text.h"
#include "rules/document/value.h"

// The fields of a pod spec that break a Pod Security level. AppArmor, SELinux, sysctls and procMount are not checked.
namespace podberth::incidents {

Strings baselineFaults(const Value& spec);
// Only those that the baseline allows.
Strings restrictedFaults(const Value& spec);

}  // namespace podberth::incidents
