#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

// A ReadWriteOncePod claim serves one pod at a time.
class VolumeRestrictions : public PreparedFilter {
 public:
  explicit VolumeRestrictions(const CycleState& state) {
    for (const Mount& mount : state.pod.mounts) {
      if (mount.claim == nullptr || !contains(mount.claim->accessModes, "ReadWriteOncePod")) continue;
      if (const PodInfo* user = state.cluster.podIndex().userOf(*mount.claim)) inUse_.push_back({&mount, user});
    }
  }

  void filter(NodeIndex /*node*/, FilterResult& fit) const override {
    fit.reasons.insert(fit.reasons.end(), inUse_.begin(), inUse_.end());
  }

 private:
  std::vector<refusal::ClaimInUse> inUse_;
};

}  // namespace

const Plugin kVolumeRestrictions{.preFilter = prepareForClaims<VolumeRestrictions>, .readsClaims = true};

}  // namespace podberth
