#pragma once

#include <string_view>
#include "rules/engine/finding.h"
#include "rules/schedule/evaluation.h"

namespace podberth {

// The kind of an object that could make the finding untrue, if the evaluation lacks some of that kind. Else empty.
std::string_view kindThatCouldOverturn(const Finding& finding, Evaluation& evaluation);
// Whether one more pool could make it untrue, or let it be fixed.
bool restsOnPools(const Finding& finding);

}  // namespace podberth
