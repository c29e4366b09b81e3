#pragma once

#include <vector>

#include "rules/scheduler/plugins/registry.h"

namespace podberth {

// Each claim must exist, and have a volume that the node can reach or be able to get one there.
class VolumeBindingFilter {
 public:
  // Adds to `unchecked` whatever keeps it from being sure.
  VolumeBindingFilter(const PodTraits& pod, const ClusterFacts& facts, Strings& unchecked);

  void check(const NodeInfo& node, FilterResult& fit) const;

 private:
  struct Unbound {
    const Mount* mount;
    std::vector<const PersistentVolume*> candidates;  // the smallest first
  };

  void prepare(const Mount& mount, const PodTraits& pod, const ClusterFacts& facts, Strings& unchecked);
  void prepareUnbound(const Mount& mount, const PodTraits& pod, const ClusterFacts& facts, Strings& unchecked);

  std::vector<refusal::ClaimUnusable> unusable_;
  std::vector<const Mount*> bound_;
  std::vector<Unbound> unbound_;
};

}  // namespace podberth
