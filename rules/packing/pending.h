#pragma once

#include <memory>
#include <vector>

#include "rules/packing/packing.h"

namespace podberth {

// The pods of one workload that a packing left with no node.
struct Pending {
  EffectiveWorkload workload;
  std::int64_t pods = 0;
  std::int64_t of = 0;
  Cause cause = Cause::Capacity;
  std::shared_ptr<const Proof> proof;  // null if the packing merely failed
  std::optional<Path> path;            // of the constraint at fault
  std::vector<const Pool*> pools;      // that its labels, taints and size allow
  Strings reasons;                     // one for each of those, or for each pool if there is none

  bool isProven() const { return proof && !proof->isAssumed; }
};

// In the order of the workloads, and then the DaemonSets.
std::vector<Pending> pendingOf(Packing& packing);

// Why the pod gets no node in the snapshot as it stands. It sets the cause, the path, the pools and the reasons.
void explainRefusal(const PodInfo& pod, ScalableSnapshot& snapshot, Pending& into, std::string_view lostZone = {});

}  // namespace podberth
