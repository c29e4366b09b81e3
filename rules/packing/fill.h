#pragma once

#include <span>
#include <vector>

#include "rules/scheduler/snapshot/amounts.h"

namespace podberth {

// The search ends after so many steps, or once it wastes no more than this share of a node.
struct Effort {
  std::int64_t steps = 0;
  double goodEnough = 0;
};

struct FillItem {
  Amounts each;
  std::int64_t available = 0;
};

// How many of each item come nearest to filling the room, keeping its resources in the proportion of `backlog`, which
// is all that remains to be placed. The items come largest first.
std::vector<std::int64_t> bestFill(const Amounts& room, const Amounts& nodeSize, const Amounts& backlog,
                                   std::span<const FillItem> items, Effort effort);

}  // namespace podberth
