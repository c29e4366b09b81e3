#include "rules/disruption/relocation.h"

#include <algorithm>

namespace podberth {
namespace {

bool needsVolume(const Mount& mount) {
  const auto isShared = [](const std::string& mode) { return mode.ends_with("Many"); };
  return mount.use->source != ClaimUse::Source::Ephemeral && mount.claim != nullptr && mount.claim->volume.empty() &&
         std::ranges::none_of(mount.claim->accessModes, isShared);
}

std::optional<Requirement> placeOf(const Mount& mount, NodeIndex node, const ScalableSnapshot& snapshot) {
  // No filter refuses an imagined node for its hostname, so a local volume asks for a label that no node has.
  if (reachOf(mount) == VolumeReach::Node) return Requirement{"node", Operator::In, {snapshot.cluster[node].name}};
  const std::string zone(snapshot.zoneOf(node));
  if (zone.empty() || reachOf(mount) == VolumeReach::Anywhere) return std::nullopt;
  return Requirement{std::string(kZoneLabel), Operator::In, {zone}};
}

// Those that will end, or that the scheduler would preempt for any usual pod.
std::vector<const PodInfo*> passingPods(const ScalableSnapshot& snapshot) {
  std::vector<const PodInfo*> pods;
  for (NodeIndex node = 0; node < snapshot.cluster.size(); ++node) {
    std::ranges::copy_if(snapshot.cluster[node].state.pods(), std::back_inserter(pods), [](const PodInfo* pod) {
      return movesOn(*pod) && (pod->workload->finishes || isExpendable(pod->priority));
    });
  }
  return pods;
}

}  // namespace

VolumeReach reachOf(const Mount& mount) {
  const std::string kind =
      lowercase(std::string(mount.driver) + " " +
                (mount.storageClass != nullptr ? mount.storageClass->name : mount.claim->storageClass.value_or("")));
  const auto isOneOf = [&](const StringViews& words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return mentions(kind, word); });
  };
  if (isOneOf({"nfs", "efs", "file", "smb"})) return VolumeReach::Anywhere;
  const bool isMadeByHand = mount.storageClass != nullptr && mount.storageClass->provisioner.empty();
  return isMadeByHand || isOneOf({"local", "hostpath", "lvm"}) ? VolumeReach::Node : VolumeReach::Zone;
}

const PodInfo& withVolumesAt(const PodInfo& pod, NodeIndex node, ScalableSnapshot& snapshot) {
  std::optional<PodInfo> tied;
  if (!pod.mounts.empty()) tied.emplace(pod).node = kNoNode;
  bool differs = tied && renewEphemeralClaims(*tied, snapshot.cluster.facts());
  for (std::size_t i = 0; i < pod.mounts.size(); ++i) {
    const auto place = needsVolume(pod.mounts[i]) ? placeOf(pod.mounts[i], node, snapshot) : std::nullopt;
    if (!place) continue;
    differs = true;
    Mount& mount = tied->mounts[i];
    Claim bound = *mount.claim;
    bound.state = Claim::State::Bound;
    bound.volume = mount.claimName;
    mount.claim = &snapshot.evaluation.hold(std::move(bound));
    mount.volume = &snapshot.evaluation.hold(
        PersistentVolume{.name = mount.claimName, .nodeAffinity = std::vector{Term{{*place}}}});
  }
  return differs ? snapshot.cluster.addPod(std::move(*tied)) : pod;
}

std::vector<const PodInfo*> evacuate(NodeIndex node, ScalableSnapshot& snapshot) {
  std::vector<const PodInfo*> pods = snapshot.cluster[node].state.pods();
  std::erase_if(pods, [](const PodInfo* pod) { return !movesOn(*pod); });
  for (const PodInfo*& pod : pods) {
    snapshot.cluster.move(*pod, kNoNode);
    pod = &withVolumesAt(*pod, node, snapshot);
  }
  return pods;
}

void closeNode(NodeIndex node, const Taint& taint, ScalableSnapshot& snapshot) {
  NodeShape shape = snapshot.cluster[node].state.shape();
  addUnique(shape.taints, taint);
  // Even a pod that tolerates the taint would not run there.
  shape.size[std::string(kPods)] = shape.estimate.least[std::string(kPods)] = Quantity();
  snapshot.cluster.reshape(node, std::move(shape));
}

Relocation relocate(const std::vector<const PodInfo*>& pods, ScalableSnapshot& snapshot, std::string_view lostZone) {
  using Growth = Strategy::Growth;
  enum class Try : std::uint8_t { Careful, AtUpperEstimate, OthersGiveWay };
  PodsToSchedule toSchedule;
  toSchedule.displace(pods, snapshot.evaluation);
  const std::size_t nodes = snapshot.cluster.size();
  Relocation outcome;
  for (const Try attempt : {Try::Careful, Try::AtUpperEstimate, Try::OthersGiveWay}) {
    const bool isLastTry =
        attempt == Try::OthersGiveWay || (attempt == Try::AtUpperEstimate && passingPods(snapshot).empty());
    ClusterSnapshot::WhatIf undo(snapshot.cluster);
    outcome.waits = attempt == Try::OthersGiveWay;
    for (const PodInfo* pod : outcome.waits ? passingPods(snapshot) : std::vector<const PodInfo*>())
      snapshot.cluster.move(*pod, kNoNode);
    PlacementStates placements(snapshot, toSchedule.podGroups);
    for (PlacementState& placement : placements.all) placement.isRelaxed = attempt != Try::Careful;
    for (const Growth growth : {Growth::None, Growth::WithinBounds})
      Placer(snapshot, {.growth = growth, .constrainedFirst = attempt == Try::Careful, .lostZone = lostZone})
          .place(placements.all);
    outcome.stranded.clear();
    for (const PlacementState& placement : placements.all) {
      if (!placement.finishes() && !isExpendable(placement.podGroup->model.priority))
        outcome.stranded.insert(outcome.stranded.end(), placement.podGroup->pods.end() - placement.left,
                                placement.podGroup->pods.end());
    }
    if (!outcome.stranded.empty() && !isLastTry) continue;
    undo.keep();
    break;
  }
  for (NodeIndex node = nodes; node < snapshot.cluster.size(); ++node) {
    const std::size_t nodeGroup = snapshot.originOf(node).nodeGroup;
    outcome.grown[nodeGroup] = snapshot.nodeGroups()[nodeGroup].nodes;
  }
  return outcome;
}

}  // namespace podberth
