#pragma once

#include <vector>

#include "rules/schedule/cluster.h"
#include "rules/schedule/fit.h"

namespace podberth {

// What node affinity and taints say of one pod, worked out once for all the nodes that look alike.
class ShapeVerdicts {
 public:
  ShapeVerdicts(const Demand& demand, const Cluster& cluster)
      : demand_(demand), cluster_(cluster), byName_(demand.mindsNames()) {}

  // The results last until the next call.
  const Fit& of(NodeIndex node);
  // For a pod that minds names, this is the answer for a node of some other name.
  const Fit& ofLook(std::uint32_t look);
  bool mindsNames() const { return byName_; }

 private:
  const Demand& demand_;
  const Cluster& cluster_;
  bool byName_;
  std::vector<Fit> distinct_;
  std::vector<std::uint8_t> known_;  // by look, one more than its index in `distinct_`; 0 if it is not kept
  Fit latest_;
};

}  // namespace podberth
