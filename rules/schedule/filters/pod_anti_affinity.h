#pragma once

#include <vector>

#include "rules/schedule/cluster.h"
#include "rules/schedule/fit.h"

namespace podberth {

// A domain is closed by a pod there that one of this pod's terms selects, or whose own term selects this pod.
class PodAntiAffinityFilter {
 public:
  // Adds to `unchecked` whatever keeps it from being sure.
  PodAntiAffinityFilter(const PodTraits& pod, Cluster& cluster, Strings& unchecked);

  void check(NodeIndex node, Fit& fit) const;
  void notePlaced(const Tenant& twin, Cluster& cluster);

 private:
  // One for each of the pod's own terms, and one for each topology key among the others' terms.
  struct Closures {
    const PodTerm* term;
    bool own;
    const Topology* topology;
    std::vector<std::pair<const Tenant*, const PodTerm*>> by;  // by domain: the first pod in the way, and the term
  };

  void close(const Tenant& other, const PodTerm& term, bool own, Cluster& cluster);
  Closures& closuresFor(const PodTerm& term, bool own, Cluster& cluster);

  std::vector<Closures> closures_;
  std::vector<const PodTerm*> againstTwins_;
};

}  // namespace podberth
