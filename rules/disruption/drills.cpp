#include "rules/disruption/drills.h"

#include <fmt/format.h>

#include <algorithm>

namespace podberth {
namespace {

constexpr std::size_t kSampleOfNodes = 24;

// What the loss of a node does, the gravest part first.
struct Harm {
  std::size_t stranded;
  std::size_t newNodes;
  std::size_t moved;

  auto operator<=>(const Harm&) const = default;
};

const Taint& unreachableTaint() {
  static const Taint kTaint{"node.kubernetes.io/unreachable", "", std::string(kNoSchedule)};
  return kTaint;
}

// A lost node stays in the cluster for a while, and in its pool's count.
Relocation lose(const std::vector<NodeIndex>& nodes, ScalableSnapshot& snapshot, std::string_view zone,
                std::size_t& moved) {
  std::vector<const PodInfo*> pods;
  for (const NodeIndex node : nodes) {
    std::ranges::copy(evacuate(node, snapshot), std::back_inserter(pods));
    closeNode(node, unreachableTaint(), snapshot);
  }
  moved = pods.size();
  return relocate(pods, snapshot, zone);
}

}  // namespace

std::string_view nameOf(Drill::Kind kind) {
  switch (kind) {
    case Drill::Kind::Node: return "node";
    case Drill::Kind::Zone: return "zone";
    case Drill::Kind::Upgrade: return "upgrade";
    case Drill::Kind::Rollout: break;
  }
  return "rollout";
}

void Drill::qualify(const std::string& note) {
  isPartial = !note.empty();
  if (isPartial) detail += " (" + note + ")";
}

void Drill::strand(const std::vector<const PodInfo*>& pods, Evaluation& evaluation) {
  std::map<const Workload*, std::size_t> known;
  for (const PodInfo* pod : pods) {
    const EffectiveWorkload workload = topWorkloadOf(*pod, evaluation);
    const auto [entry, isNew] = known.try_emplace(workload.workload, stranded.size());
    if (isNew) stranded.emplace_back(workload, 0);
    ++stranded[entry->second].second;
  }
  survives = pods.empty();
}

void Drill::conclude(const Relocation& relocation, ScalableSnapshot& snapshot, std::string_view lostZone) {
  strand(relocation.stranded, snapshot.evaluation);
  needsScaleUp = survives && !relocation.grown.empty();
  if (!survives) {
    Pending first;
    explainRefusal(*relocation.stranded.front(), snapshot, first, lostZone);
    const std::string title = stranded.front().first->object->title();
    detail += relocation.stranded.size() == 1
                  ? fmt::format("a pod of {} finds no node", title)
                  : fmt::format("{} pods find no node, such as one of {}", relocation.stranded.size(), title);
    why = joinSome(first.reasons, 2);
    return;
  }
  Strings grown;
  for (const auto& [nodeGroup, nodes] : relocation.grown)
    grown.push_back(fmt::format("{} grows to {}", snapshot.nodeGroups()[nodeGroup].pool->name, nodes));
  waits = relocation.waits;
  detail += waits ? "all pods run again once Jobs have ended or pods of negative priority have given way"
                  : "all pods run again";
  if (needsScaleUp) detail += fmt::format("{} after a scale-up: {}", waits ? ", and" : "", joinSome(grown, 4));
  if (!needsScaleUp && !waits) detail += " at once";
}

// The sample is of those with the most constraints, and then the fullest.
std::vector<NodeIndex> nodesToTry(const ScalableSnapshot& snapshot, std::size_t nodeGroup, bool inFull) {
  std::vector<NodeIndex> nodes = snapshot.nodesOf(nodeGroup);
  if (nodes.size() <= kSampleOfNodes) return nodes;
  std::vector<std::tuple<std::int64_t, std::int64_t, NodeIndex>> ranked;
  for (const NodeIndex node : nodes) {
    const auto& pods = snapshot.cluster[node].state.pods();
    const auto isTied = [](const PodInfo* pod) {
      return !pod->mounts.empty() || !pod->pod->spreads.empty() || !pod->pod->antiAffinity.empty() ||
             !pod->pod->podAffinity.empty();
    };
    ranked.emplace_back(-std::ranges::count_if(pods, isTied), snapshot.cluster.summaries()[node].freeResources.sure.cpu,
                        node);
  }
  std::ranges::sort(ranked);
  nodes.clear();
  for (const auto& one : std::span(ranked).first(inFull ? ranked.size() : kSampleOfNodes))
    nodes.push_back(std::get<2>(one));
  return nodes;
}

std::string sampleNote(const ScalableSnapshot& snapshot, std::size_t nodeGroup, bool inFull) {
  const auto nodes = static_cast<std::size_t>(snapshot.nodeGroups()[nodeGroup].nodes);
  return inFull || nodes <= kSampleOfNodes
             ? ""
             : fmt::format("tried on {} of its {} nodes; --survive tries all", kSampleOfNodes, nodes);
}

std::vector<Drill> nodeDrills(ScalableSnapshot& snapshot, bool inFull) {
  std::vector<Drill> drills;
  for (std::size_t nodeGroup = 0; nodeGroup < snapshot.nodeGroups().size(); ++nodeGroup) {
    std::optional<std::pair<Harm, NodeIndex>> worst;
    std::size_t moved = 0;
    const std::size_t nodes = snapshot.cluster.size();
    for (const NodeIndex node : nodesToTry(snapshot, nodeGroup, inFull)) {
      const ClusterSnapshot::WhatIf undo(snapshot.cluster);
      const std::size_t stranded = lose({node}, snapshot, {}, moved).stranded.size();
      const Harm harm{stranded, snapshot.cluster.size() - nodes, moved};
      if (!worst || harm > worst->first) worst = {harm, node};
    }
    if (!worst) continue;
    Drill& drill =
        drills.emplace_back(Drill{.kind = Drill::Kind::Node, .target = snapshot.nodeGroups()[nodeGroup].pool->name});
    const std::string sample = sampleNote(snapshot, nodeGroup, inFull);
    drill.detail = fmt::format("without {} and its {}, ", snapshot.cluster[worst->second].name,
                               counted(worst->first.moved, "pod"));
    const ClusterSnapshot::WhatIf undo(snapshot.cluster);
    drill.conclude(lose({worst->second}, snapshot, {}, moved), snapshot);
    drill.qualify(sample);
  }
  return drills;
}

std::vector<Drill> zoneDrills(ScalableSnapshot& snapshot) {
  std::map<std::string, std::vector<NodeIndex>> byZone;
  for (NodeIndex node = 0; node < snapshot.cluster.size(); ++node) {
    if (!snapshot.cluster.summaries()[node].isGone) byZone[std::string(snapshot.zoneOf(node))].push_back(node);
  }
  const auto unknown = byZone.extract("");
  std::vector<Drill> drills;
  for (const auto& [zone, nodes] : byZone) {
    Drill& drill = drills.emplace_back(Drill{.kind = Drill::Kind::Zone, .target = zone});
    const ClusterSnapshot::WhatIf undo(snapshot.cluster);
    std::size_t moved = 0;
    const Relocation relocation = lose(nodes, snapshot, zone, moved);
    drill.detail = fmt::format("without its {} and their {}, ", counted(nodes.size(), "node"), counted(moved, "pod"));
    drill.conclude(relocation, snapshot, zone);
    if (unknown)
      drill.qualify(
          fmt::format("taking {} of no known zone to be elsewhere", counted(unknown.mapped().size(), "node")));
  }
  return drills;
}

}  // namespace podberth
