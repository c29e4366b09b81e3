#pragma once

#include "rules/engine/rule.h"
#include "rules/packing/capacity.h"

namespace podberth {

// A finding on the workload whose pods a packing left Pending: an error if that is proven, and else a warning.
Finding& reportPending(const Pending& pending, std::string_view because, Context& context);

}  // namespace podberth
