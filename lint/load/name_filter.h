#pragma once

#include <optional>
#include <string>

#include "rules/model/primitives/pattern.h"
#include "rules/scheduler/snapshot/facts.h"

namespace podberth {

// What --name picks: a workload by its own name, or by that of any of its controllers.
class NameFilter {
 public:
  // Empty text picks everything. Throws InputError if it is no pattern.
  explicit NameFilter(const std::string& text);

  bool isSet() const { return pattern_.has_value(); }
  bool picks(const Workload& workload, const ClusterFacts& facts) const;
  bool picks(std::string_view name) const { return !pattern_ || pattern_->matches(name); }
  // For when it has picked nothing.
  InputError noMatch(const std::string& what, const std::vector<FactsPtr>& environments) const;

 private:
  std::optional<Pattern> pattern_;
};

}  // namespace podberth
