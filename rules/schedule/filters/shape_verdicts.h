#pragma once

#include <optional>
#include <vector>

#include "rules/schedule/cluster.h"
#include "rules/schedule/fit.h"

namespace podberth {

// What node affinity and taints say of one pod, worked out once for all the nodes that look alike.
class ShapeVerdicts {
 public:
  ShapeVerdicts(const Demand& demand, const Cluster& cluster)
      : demand_(demand), cluster_(cluster), byName_(demand.mindsNames()) {}

  // The result lasts until the next call.
  const Fit& of(NodeIndex node);

 private:
  const Demand& demand_;
  const Cluster& cluster_;
  bool byName_;
  std::vector<std::optional<Fit>> known_;
};

}  // namespace podberth
