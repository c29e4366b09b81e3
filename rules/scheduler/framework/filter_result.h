#pragma once

#include <cstdint>
#include <vector>

#include "rules/scheduler/framework/reason.h"

namespace podberth {

// What the filters say of one pod on one node.
struct FilterResult {
  std::vector<Reason> reasons;
  Strings unchecked;            // what the input does not settle; never a reason
  std::int64_t preference = 0;  // the weights of the preferred terms that the node meets
  std::optional<Reason> tight;  // it fits, but would not at the low end of the node's estimated size
  bool avoided = false;         // a PreferNoSchedule taint that it does not tolerate

  bool fits() const { return reasons.empty(); }
  template <class... Kinds>
  bool has() const {
    return std::ranges::any_of(reasons, is<Kinds...>);
  }
  template <class... Kinds>
  bool onlyFor() const {
    return !fits() && std::ranges::all_of(reasons, is<Kinds...>);
  }
  bool onlyForRoom() const { return onlyFor<refusal::Shortfall, refusal::TooManyPods>(); }

 private:
  template <class... Kinds>
  static bool is(const Reason& reason) {
    return (std::holds_alternative<Kinds>(reason) || ...);
  }
};

// By the filters that need no other node.
FilterResult fit(const PodRequirements& requirements, const NodeInfo& node);

}  // namespace podberth
