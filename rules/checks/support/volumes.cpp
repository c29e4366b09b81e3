#include "rules/checks/support/volumes.h"

#include "rules/scheduler/framework/wording.h"

namespace podberth {

bool hasConfinedVolume(const PodInfo& pod) {
  return std::ranges::any_of(pod.mounts, [](const Mount& mount) {
    return mount.volume != nullptr || (mount.storageClass != nullptr && mount.storageClass->allowedTopologies);
  });
}

// A pool's zones are tried one by one.
std::vector<Reason> volumeRefusals(const PodInfo& pod, const VolumeBindingFilter& volumes, const Pool& pool,
                                   Strings& texts) {
  std::vector<Reason> nearest;
  for (NodeShape shape : pool.shapes) {
    const Strings zones = shape.zones();
    for (std::size_t i = 0; i < std::max<std::size_t>(zones.size(), 1); ++i) {
      if (!zones.empty()) shape.labels[std::string(kZoneLabel)] = zones[i];
      const NodeInfo node(shape);
      FilterResult outcome = fit(*pod.requirements, node);
      if (!outcome.fits()) continue;
      volumes.check(node, outcome);
      std::erase_if(outcome.reasons,
                    [](const Reason& one) { return !std::holds_alternative<refusal::VolumeElsewhere>(one); });
      if (outcome.fits()) return {};
      if (nearest.empty()) texts = reasonTexts(outcome);
      nearest = std::move(outcome.reasons);
    }
  }
  return nearest;
}

}  // namespace podberth
