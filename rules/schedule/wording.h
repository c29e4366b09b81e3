#pragma once

#include <string>

#include "rules/schedule/fit.h"

// Reasons in words, for reports. Nothing reads these back.
namespace podberth {

// "taint dedicated=gpu:NoSchedule is not tolerated".
std::string describe(const Reason& reason);
Strings reasonTexts(const Fit& fit);

}  // namespace podberth
