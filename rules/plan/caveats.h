#pragma once

#include "rules/plan/plan.h"

namespace podberth {

std::vector<Caveat> caveatsOf(Plan& plan, const ReplicaCounts& scale);

}  // namespace podberth
