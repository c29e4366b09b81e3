#include "rules/scheduler/snapshot/pod_info.h"

namespace podberth {
namespace {

std::string claimNameOf(const ClaimUse& use, std::string_view pod) {
  if (use.source == ClaimUse::Source::Named) return use.name;
  return use.source == ClaimUse::Source::Ephemeral ? std::string(pod) + "-" + use.name
                                                   : use.name + "-" + std::string(pod);
}

Mount mountOf(const ClaimUse& use, const PodInfo& podInfo, const ClusterFacts& facts, bool isNew = false) {
  Mount mount{&use, claimNameOf(use, podInfo.name)};
  mount.claim = facts.find<Claim>(podInfo.inNamespace, {"PersistentVolumeClaim", mount.claimName});
  if (use.made && (isNew || (mount.claim == nullptr && !podInfo.pod->isAdmitted))) mount.claim = &*use.made;
  if (mount.claim == nullptr) return mount;
  const Claim& claim = *mount.claim;
  if (claim.storageClass) {
    mount.storageClass = facts.find<StorageClass>({}, {"StorageClass", *claim.storageClass});
  } else if (claim.state == Claim::State::Planned) {
    mount.storageClass = facts.defaultStorageClass();
  }
  if (!claim.volume.empty()) mount.volume = facts.find<PersistentVolume>({}, {"PersistentVolume", claim.volume});
  if (mount.volume != nullptr) {
    mount.driver = mount.volume->driver;
    mount.handle = mount.volume->handle;
  } else if (mount.storageClass != nullptr) {
    mount.driver = mount.storageClass->provisioner;
    mount.handle = std::string(podInfo.inNamespace) + "\n" + mount.claimName;
  }
  return mount;
}

}  // namespace

bool renewEphemeralClaims(PodInfo& pod, const ClusterFacts& facts) {
  bool hadAny = false;
  for (Mount& mount : pod.mounts) {
    if (mount.use->source != ClaimUse::Source::Ephemeral || mount.claim == &*mount.use->made) continue;
    mount = mountOf(*mount.use, pod, facts, true);
    hadAny = true;
  }
  return hadAny;
}

PodInfo podInfoOf(const EffectiveWorkload& workload, std::string_view name, const ClusterFacts& facts,
                  RequirementsTable& requirementsTable) {
  const Pod& pod = *workload.pod;
  PodInfo podInfo{{&pod,
                   &requirementsTable.ofLasting(pod),
                   workload->object->effectiveNamespace(),
                   {&workload->labels},
                   facts.priorityOf(pod)},
                  workload.workload,
                  name};
  for (const ClaimUse& use : pod.claims) podInfo.mounts.push_back(mountOf(use, podInfo, facts));
  if (workload->wait && !workload->wait->pinnedNode.empty()) {
    PodRequirements pinned = *podInfo.requirements;
    for (Alternative& one : pinned.alternatives)
      one.fields.push_back({"metadata.name", Operator::In, {workload->wait->pinnedNode}});
    podInfo.requirements = &requirementsTable.keep(std::move(pinned));
  }
  return podInfo;
}

}  // namespace podberth
