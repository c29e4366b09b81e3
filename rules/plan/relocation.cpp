#include "rules/plan/relocation.h"

#include <algorithm>

namespace podberth {
namespace {

bool needsVolume(const Mount& mount) {
  const auto isShared = [](const std::string& mode) { return mode.ends_with("Many"); };
  return mount.use->source != ClaimUse::Source::Ephemeral && mount.claim != nullptr && mount.claim->volume.empty() &&
         std::ranges::none_of(mount.claim->accessModes, isShared);
}

std::optional<Requirement> placeOf(const Mount& mount, NodeIndex node, const Layout& layout) {
  // No filter refuses an imagined node for its hostname, so a local volume asks for a label that no node has.
  if (reachOf(mount) == VolumeReach::Node) return Requirement{"node", Operator::In, {layout.cluster[node].name}};
  const std::string zone(layout.zoneOf(node));
  if (zone.empty() || reachOf(mount) == VolumeReach::Anywhere) return std::nullopt;
  return Requirement{std::string(kZoneLabel), Operator::In, {zone}};
}

// Those that will end, or that the scheduler would preempt for any usual pod.
std::vector<const Tenant*> passingPods(const Layout& layout) {
  std::vector<const Tenant*> pods;
  for (NodeIndex node = 0; node < layout.cluster.size(); ++node) {
    std::ranges::copy_if(layout.cluster[node].state.pods(), std::back_inserter(pods), [](const Tenant* pod) {
      return movesOn(*pod) && (pod->workload->finishes || givesWay(*pod));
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

const Tenant& withVolumesAt(const Tenant& pod, NodeIndex node, Layout& layout) {
  std::optional<Tenant> tied;
  if (!pod.mounts.empty()) tied.emplace(pod).node = kNoNode;
  bool differs = tied && renewEphemeralClaims(*tied, layout.cluster.facts());
  for (std::size_t i = 0; i < pod.mounts.size(); ++i) {
    const auto place = needsVolume(pod.mounts[i]) ? placeOf(pod.mounts[i], node, layout) : std::nullopt;
    if (!place) continue;
    differs = true;
    Mount& mount = tied->mounts[i];
    Claim bound = *mount.claim;
    bound.state = Claim::State::Bound;
    bound.volume = mount.claimName;
    mount.claim = &layout.evaluation.hold(std::move(bound));
    mount.volume =
        &layout.evaluation.hold(PersistentVolume{.name = mount.claimName, .nodeAffinity = std::vector{Term{{*place}}}});
  }
  return differs ? layout.cluster.enrol(std::move(*tied)) : pod;
}

std::vector<const Tenant*> evacuate(NodeIndex node, Layout& layout) {
  std::vector<const Tenant*> pods = layout.cluster[node].state.pods();
  std::erase_if(pods, [](const Tenant* pod) { return !movesOn(*pod); });
  for (const Tenant*& pod : pods) {
    layout.cluster.move(*pod, kNoNode);
    pod = &withVolumesAt(*pod, node, layout);
  }
  return pods;
}

void closeNode(NodeIndex node, const Taint& taint, Layout& layout) {
  NodeShape shape = layout.cluster[node].state.shape();
  addUnique(shape.taints, taint);
  // Even a pod that tolerates the taint would not run there.
  shape.size[std::string(kPods)] = shape.estimate.least[std::string(kPods)] = Quantity();
  layout.cluster.reshape(node, std::move(shape));
}

Relocation relocate(const std::vector<const Tenant*>& pods, Layout& layout, std::string_view lostZone) {
  using Growth = Strategy::Growth;
  enum class Try : std::uint8_t { Careful, ToTheBrim, OthersGiveWay };
  Roster roster;
  roster.displace(pods, layout.evaluation);
  const std::size_t nodes = layout.cluster.size();
  Relocation outcome;
  for (const Try attempt : {Try::Careful, Try::ToTheBrim, Try::OthersGiveWay}) {
    const bool isLastTry = attempt == Try::OthersGiveWay || (attempt == Try::ToTheBrim && passingPods(layout).empty());
    Cluster::WhatIf undo(layout.cluster);
    outcome.waits = attempt == Try::OthersGiveWay;
    for (const Tenant* pod : outcome.waits ? passingPods(layout) : std::vector<const Tenant*>())
      layout.cluster.move(*pod, kNoNode);
    Tasks tasks(layout, roster.batches);
    for (Task& task : tasks.all) task.isDesperate = attempt != Try::Careful;
    for (const Growth growth : {Growth::None, Growth::WithinBounds})
      Placer(layout, {.growth = growth, .constrainedFirst = attempt == Try::Careful, .lostZone = lostZone})
          .place(tasks.all);
    outcome.stranded.clear();
    for (const Task& task : tasks.all) {
      if (!task.finishes() && !givesWay(task.batch->model))
        outcome.stranded.insert(outcome.stranded.end(), task.batch->pods.end() - task.left, task.batch->pods.end());
    }
    if (!outcome.stranded.empty() && !isLastTry) continue;
    undo.keep();
    break;
  }
  for (NodeIndex node = nodes; node < layout.cluster.size(); ++node) {
    const std::size_t supply = layout.originOf(node).supply;
    outcome.grown[supply] = layout.supplies()[supply].nodes;
  }
  return outcome;
}

}  // namespace podberth
