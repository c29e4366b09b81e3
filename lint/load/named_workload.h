#pragma once

#include "rules/evaluation/evaluation.h"

namespace podberth {

// By NAME, NAMESPACE/NAME or KIND/NAME. Of an object with several pod templates it is the last, where workers are.
std::vector<EffectiveWorkload> workloadsNamed(const std::string& name, const Evaluation& evaluation);
// Throws InputError, on behalf of `flag`, unless that gives one workload which can be scaled.
EffectiveWorkload workloadNamed(const std::string& name, std::string_view flag, const Evaluation& evaluation);
// Each NAME=COUNT of --scale. Throws InputError.
std::vector<std::pair<std::string, std::int64_t>> readScale(const Strings& settings);

}  // namespace podberth
