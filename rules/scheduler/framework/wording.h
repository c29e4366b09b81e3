#pragma once

#include <string>

#include "rules/scheduler/framework/filter_result.h"

// Reasons in words, for reports. Nothing reads these back.
namespace podberth {

// "taint dedicated=gpu:NoSchedule is not tolerated".
std::string describe(const Reason& reason);
Strings reasonTexts(const FilterResult& fit);
// "zone a", "node gpu-1", "example.com/rack=r1".
std::string domainName(std::string_view topologyKey, std::string_view value);
// "a pod with app=db".
std::string podsOf(const PodTerm& term);

}  // namespace podberth
