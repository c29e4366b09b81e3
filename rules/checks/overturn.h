#pragma once

#include <string_view>
#include "rules/engine/finding.h"
#include "rules/evaluation/evaluation.h"

namespace podberth {

// The kinds of object that could make the finding untrue, if the evaluation lacks some of that kind. The API server
// gives a Pod its defaults before it calls any webhook, so few are left for one.
StringViews kindsThatCouldOverturn(const Finding& finding, Evaluation& evaluation);
// Whether one more pool could make it untrue, or let it be fixed.
bool restsOnPools(const Finding& finding);

}  // namespace podberth
