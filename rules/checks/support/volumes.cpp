#include "rules/checks/support/volumes.h"
#include <algorithm>
#include "rules/evaluation/pods_to_schedule.h"
#include "rules/scheduler/framework/wording.h"
#include "rules/scheduler/plugins/volume_binding.h"

namespace podberth {
namespace {

bool hasConfinedVolume(const PodInfo& pod) {
  return std::ranges::any_of(pod.mounts, [](const Mount& mount) {
    return mount.volume != nullptr || (mount.storageClass != nullptr && mount.storageClass->allowedTopologies);
  });
}

// Empty if a node in some zone of the pool suits both the pod and its volumes. Else `texts` has the reasons in words.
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

std::optional<UnreachableVolume> unreachableFrom(const FeasiblePools& feasible, const PodInfo& pod,
                                                 const Context& context) {
  constexpr std::size_t kMostShown = 12;
  if (!hasConfinedVolume(pod) || feasible.fitting.empty()) return std::nullopt;
  Strings unchecked;
  const VolumeBindingFilter volumes(pod, context.facts, unchecked);
  UnreachableVolume found;
  for (const std::size_t index : feasible.fitting) {
    const Pool& pool = context.pools->at(index);
    Strings texts;
    const std::vector<Reason> reasons = volumeRefusals(pod, volumes, pool, texts);
    if (reasons.empty()) return std::nullopt;
    found.mount = *std::get<refusal::VolumeElsewhere>(reasons.front()).mount;
    if (found.details.size() < kMostShown) found.details.emplace_back(join(texts, "; "), Strings{pool.name});
  }
  return found;
}

}  // namespace

std::optional<UnreachableVolume> unreachableVolumeOf(const EffectiveWorkload& workload, const FeasiblePools& feasible,
                                                     const Context& context) {
  // Each replica of a StatefulSet whose claim exists has a volume of its own.
  for (std::int64_t ordinal = 0; ordinal < std::max<std::int64_t>(workload.replicas.least, 1); ++ordinal) {
    PodInfo pod = workload->object->kind == "Pod" ? context.evaluation.podInfoFor(*workload)
                                                  : newPodOf(workload, ordinal, "", context.evaluation);
    pod.requirements = feasible.requirements;
    if (auto found = unreachableFrom(feasible, pod, context)) return found;
    if (!hasClaimOfItsOwn(pod)) break;
  }
  return std::nullopt;
}

}  // namespace podberth
