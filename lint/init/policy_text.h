#pragma once

#include "lint/init/evidence.h"
#include "lint/init/pairing.h"

namespace podberth {

// A policy with comments, for a file in `folder`. `profiles` are those that the user named.
std::string policyText(const Evidence& evidence, const Pairing& pairing, const Strings& fixtures, Strings profiles,
                       const std::string& folder);

}  // namespace podberth
