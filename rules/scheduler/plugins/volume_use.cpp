#include "rules/scheduler/plugins/volume_use.h"

namespace podberth {

VolumeUseFilter::VolumeUseFilter(const PodTraits& pod, ClusterSnapshot& cluster) : pod_(pod), cluster_(cluster) {
  for (const Mount& mount : pod.mounts) {
    if (!mount.driver.empty()) addUnique(drivers_, mount.driver);
    if (mount.claim == nullptr || !contains(mount.claim->accessModes, "ReadWriteOncePod")) continue;
    if (const PodInfo* user = cluster.podIndex().userOf(*mount.claim)) inUse_.push_back({&mount, user});
  }
  limitsKnown_ = !drivers_.empty() && cluster.facts().lists("CSINode");
}

void VolumeUseFilter::checkLimit(std::string_view driver, const ClusterNode& node, FilterResult& fit) const {
  const auto most = node.drivers->mostVolumes.find(driver);
  if (most == node.drivers->mostVolumes.end()) return;
  StringViews handles;
  const auto attach = [&](const PodTraits& pod) {
    for (const Mount& mount : pod.mounts) {
      if (mount.driver == driver) addUnique<std::string_view>(handles, mount.handle);
    }
  };
  for (const PodInfo* holder : node.state.holders()) attach(*holder);
  // A volume stays attached for a while after its pod has gone.
  for (const std::string& name : cluster_.facts().volumesAttachedTo(node.name)) {
    const auto* volume = cluster_.facts().find<PersistentVolume>({}, {"PersistentVolume", name});
    if (volume != nullptr && volume->driver == driver) addUnique<std::string_view>(handles, volume->handle);
  }
  const std::int64_t attached = std::ssize(handles);
  attach(pod_);
  if (std::ssize(handles) > std::max(attached, most->second))
    fit.reasons.emplace_back(refusal::TooManyVolumes{driver, attached, most->second});
}

void VolumeUseFilter::check(NodeIndex node, FilterResult& fit) const {
  fit.reasons.insert(fit.reasons.end(), inUse_.begin(), inUse_.end());
  for (const std::string_view driver : drivers_) {
    if (cluster_[node].drivers != nullptr) {
      checkLimit(driver, cluster_[node], fit);
    } else if (!limitsKnown_ && !cluster_[node].isNew) {
      addUnique<std::string>(fit.unchecked, "how many volumes a node can attach");
    }
  }
}

}  // namespace podberth
