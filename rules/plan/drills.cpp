#include "rules/plan/drills.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace podberth {
namespace {

constexpr std::size_t kSampleOfNodes = 24;

const Taint& unreachableTaint() {
  static const Taint kTaint{"node.kubernetes.io/unreachable", "", std::string(kNoSchedule)};
  return kTaint;
}

// A lost node stays in the cluster for a while, and in its pool's count.
Relocation lose(const std::vector<NodeIndex>& nodes, Layout& layout, std::string_view zone, std::size_t& moved) {
  std::vector<const Tenant*> pods;
  for (const NodeIndex node : nodes) {
    std::ranges::copy(evacuate(node, layout), std::back_inserter(pods));
    closeNode(node, unreachableTaint(), layout);
  }
  moved = pods.size();
  return relocate(pods, layout, zone);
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

void Drill::strand(const std::vector<const Tenant*>& pods, Evaluation& evaluation) {
  std::map<const Workload*, std::size_t> known;
  for (const Tenant* pod : pods) {
    const Resolved workload = speakerOf(*pod, evaluation);
    const auto [entry, isNew] = known.try_emplace(workload.workload, stranded.size());
    if (isNew) stranded.emplace_back(workload, 0);
    ++stranded[entry->second].second;
  }
  survives = pods.empty();
}

void Drill::conclude(const Relocation& relocation, Layout& layout, std::string_view lostZone) {
  strand(relocation.stranded, layout.evaluation);
  needsScaleUp = survives && !relocation.grown.empty();
  if (!survives) {
    Pending first;
    explainRefusal(*relocation.stranded.front(), layout, first, lostZone);
    const std::string title = stranded.front().first->object->title();
    detail += relocation.stranded.size() == 1
                  ? fmt::format("a pod of {} finds no node", title)
                  : fmt::format("{} pods find no node, such as one of {}", relocation.stranded.size(), title);
    why = joinSome(first.reasons, 2);
    return;
  }
  Strings grown;
  for (const auto& [supply, nodes] : relocation.grown)
    grown.push_back(fmt::format("{} grows to {}", layout.supplies()[supply].pool->name, nodes));
  waits = relocation.waits;
  detail += waits ? "all pods run again once Jobs have ended or pods of negative priority have given way"
                  : "all pods run again";
  if (needsScaleUp) detail += fmt::format("{} after a scale-up: {}", waits ? ", and" : "", joinSome(grown, 4));
  if (!needsScaleUp && !waits) detail += " at once";
}

// The sample is of those with the most constraints, and then the fullest.
std::vector<NodeIndex> nodesToTry(const Layout& layout, std::size_t supply, bool inFull) {
  std::vector<NodeIndex> nodes = layout.nodesOf(supply);
  if (nodes.size() <= kSampleOfNodes) return nodes;
  std::vector<std::tuple<std::int64_t, std::int64_t, NodeIndex>> ranked;
  for (const NodeIndex node : nodes) {
    const auto& pods = layout.cluster[node].state.pods();
    const auto isTied = [](const Tenant* pod) {
      return !pod->mounts.empty() || !pod->pod->spreads.empty() || !pod->pod->antiAffinity.empty() ||
             !pod->pod->podAffinity.empty();
    };
    ranked.emplace_back(-std::ranges::count_if(pods, isTied), layout.cluster.briefs()[node].vacancy.sure.cpu, node);
  }
  std::ranges::sort(ranked);
  nodes.clear();
  for (const auto& one : std::span(ranked).first(inFull ? ranked.size() : kSampleOfNodes))
    nodes.push_back(std::get<2>(one));
  return nodes;
}

std::string sampleNote(const Layout& layout, std::size_t supply, bool inFull) {
  const auto nodes = static_cast<std::size_t>(layout.supplies()[supply].nodes);
  return inFull || nodes <= kSampleOfNodes
             ? ""
             : fmt::format("tried on {} of its {} nodes; --survive tries all", kSampleOfNodes, nodes);
}

std::vector<Drill> nodeDrills(Layout& layout, bool inFull) {
  std::vector<Drill> drills;
  for (std::size_t supply = 0; supply < layout.supplies().size(); ++supply) {
    std::optional<std::pair<std::array<std::size_t, 3>, NodeIndex>> worst;
    std::size_t moved = 0;
    const std::size_t nodes = layout.cluster.size();
    for (const NodeIndex node : nodesToTry(layout, supply, inFull)) {
      const Cluster::WhatIf undo(layout.cluster);
      const std::size_t stranded = lose({node}, layout, {}, moved).stranded.size();
      const std::array harm{stranded, layout.cluster.size() - nodes, moved};
      if (!worst || harm > worst->first) worst = {harm, node};
    }
    if (!worst) continue;
    Drill& drill =
        drills.emplace_back(Drill{.kind = Drill::Kind::Node, .target = layout.supplies()[supply].pool->name});
    const std::string sample = sampleNote(layout, supply, inFull);
    drill.detail =
        fmt::format("without {} and its {}, ", layout.cluster[worst->second].name, counted(worst->first[2], "pod"));
    const Cluster::WhatIf undo(layout.cluster);
    drill.conclude(lose({worst->second}, layout, {}, moved), layout);
    drill.qualify(sample);
  }
  return drills;
}

std::vector<Drill> zoneDrills(Layout& layout) {
  std::map<std::string, std::vector<NodeIndex>> byZone;
  for (NodeIndex node = 0; node < layout.cluster.size(); ++node) {
    if (!layout.cluster.briefs()[node].isGone) byZone[std::string(layout.zoneOf(node))].push_back(node);
  }
  const auto unknown = byZone.extract("");
  std::vector<Drill> drills;
  for (const auto& [zone, nodes] : byZone) {
    Drill& drill = drills.emplace_back(Drill{.kind = Drill::Kind::Zone, .target = zone});
    const Cluster::WhatIf undo(layout.cluster);
    std::size_t moved = 0;
    const Relocation relocation = lose(nodes, layout, zone, moved);
    drill.detail = fmt::format("without its {} and their {}, ", counted(nodes.size(), "node"), counted(moved, "pod"));
    drill.conclude(relocation, layout, zone);
    if (unknown)
      drill.qualify(
          fmt::format("taking {} of no known zone to be elsewhere", counted(unknown.mapped().size(), "node")));
  }
  return drills;
}

}  // namespace podberth
