#pragma once

#include <vector>

#include "rules/scheduler/framework/filter_result.h"
#include "rules/scheduler/snapshot/cluster_snapshot.h"

namespace podberth {

// A domain is closed by a pod there that one of this pod's terms selects, or whose own term selects this pod.
class PodAntiAffinityFilter {
 public:
  // Adds to `unchecked` whatever keeps it from being sure.
  PodAntiAffinityFilter(const PodTraits& pod, ClusterSnapshot& cluster, Strings& unchecked);

  void check(NodeIndex node, FilterResult& fit) const;
  void notePlaced(const PodInfo& twin, ClusterSnapshot& cluster);

 private:
  // One for each of the pod's own terms, and one for each topology key among the others' terms.
  struct Closures {
    const PodTerm* term;
    bool own;
    const Topology* topology;
    std::vector<std::pair<const PodInfo*, const PodTerm*>> by;  // by domain: the first pod in the way, and the term
  };

  void close(const PodInfo& other, const PodTerm& term, bool own, ClusterSnapshot& cluster);
  Closures& closuresFor(const PodTerm& term, bool own, ClusterSnapshot& cluster);

  std::vector<Closures> closures_;
  std::vector<const PodTerm*> againstTwins_;
};

}  // namespace podberth
