#pragma once

#include <string>

#include "rules/schedule/fit.h"

// Reasons in words, for reports. Nothing reads these back.
namespace podberth {

// "taint dedicated=gpu:NoSchedule is not tolerated".
std::string describe(const Reason& reason);
Strings reasonTexts(const Fit& fit);
// "zone a", "node gpu-1", "example.com/rack=r1".
std::string domainName(std::string_view topologyKey, std::string_view value);
// "a pod with app=db".
std::string podsOf(const PodTerm& term);

}  // namespace podberth
