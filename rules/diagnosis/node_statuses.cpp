#include "rules/diagnosis/node_statuses.h"

#include <fmt/format.h>

#include "rules/scheduler/framework/wording.h"
#include "rules/scheduler/schedule_one.h"

namespace podberth {
namespace {

// What in the pod a reason is about. Reasons with one cause differ only in the node's particulars.
const void* causeOf(const Reason& reason) {
  return std::visit(
      [](const auto& one) -> const void* {
        if constexpr (requires { one.unmet; })
          return one.unmet;
        else if constexpr (requires { one.resource; })
          return one.resource.data();
        else if constexpr (requires { one.port; })
          return one.port;
        else if constexpr (requires { one.spread; })
          return one.spread;
        else if constexpr (requires { one.byOwnTerm; })
          return one.byOwnTerm ? one.term : nullptr;
        else if constexpr (requires { one.term; })
          return one.term;
        else if constexpr (requires { one.mount; })
          return one.mount;
        else
          return nullptr;
      },
      reason);
}

bool comesNearer(const Reason& one, const Reason& other) {
  if (const auto* shortfall = std::get_if<refusal::Shortfall>(&one)) {
    const auto& rival = std::get<refusal::Shortfall>(other);
    return shortfall->size - shortfall->used > rival.size - rival.used;
  }
  const auto* skewed = std::get_if<refusal::Skewed>(&one);
  return skewed != nullptr && skewed->pods < std::get<refusal::Skewed>(other).pods;
}

// Gathers refusals by cause, and keeps them apart within one while they are few.
class Refusals {
 public:
  explicit Refusals(bool inFull) : inFull_(inFull) {}

  // Returns the number of its cause.
  std::size_t add(const Reason& reason, NodeIndex node) {
    const std::pair key(reason.index(), causeOf(reason));
    auto cause = std::ranges::find(causes_, key, &Cause::key);
    if (cause == causes_.end()) cause = causes_.insert(cause, Cause{key, RefusingNodes{reason, {}, node}});
    RefusingNodes& all = cause->all;
    if (comesNearer(reason, all.reason)) {
      all.reason = reason;
      all.example = node;
    }
    if (all.nodes.empty() || all.nodes.back() != node) all.nodes.push_back(node);
    if (!isCrowded(*cause)) {
      auto same = std::ranges::find(cause->apart, reason, &RefusingNodes::reason);
      if (same == cause->apart.end()) same = cause->apart.insert(same, RefusingNodes{reason});
      same->nodes.push_back(node);
    }
    return static_cast<std::size_t>(cause - causes_.begin());
  }

  std::vector<RefusingNodes> take() {
    std::ranges::stable_sort(causes_, {}, [](const Cause& cause) { return cause.key.first; });
    std::vector<RefusingNodes> refusals;
    for (Cause& cause : causes_) {
      if (isCrowded(cause)) cause.apart = {std::move(cause.all)};
      std::ranges::move(cause.apart, std::back_inserter(refusals));
    }
    return refusals;
  }

 private:
  struct Cause {
    std::pair<std::size_t, const void*> key;
    RefusingNodes all;
    std::vector<RefusingNodes> apart;
  };

  // Taints are what tells pools apart, and a cluster can have dozens.
  bool isCrowded(const Cause& cause) const {
    return !inFull_ && cause.apart.size() > (taintOf(cause.all.reason) != nullptr ? 64 : 9);
  }

  bool inFull_;
  std::vector<Cause> causes_;
};

// One node for each mix of causes.
class NearMisses {
 public:
  void add(const std::vector<std::size_t>& causes, const FilterResult& fit, NodeIndex node) {
    const auto [entry, isNew] = best_.try_emplace(causes, node, fit.reasons.back());
    if (!isNew && comesNearer(fit.reasons.back(), entry->second.second)) entry->second = {node, fit.reasons.back()};
  }

  std::vector<NodeIndex> take() const {
    std::vector<std::pair<std::size_t, NodeIndex>> ranked;
    ranked.reserve(best_.size());
    for (const auto& [causes, best] : best_) ranked.emplace_back(causes.size(), best.first);
    std::ranges::sort(ranked);
    std::vector<NodeIndex> nodes;
    nodes.reserve(ranked.size());
    for (const auto& [count, node] : ranked) nodes.push_back(node);
    return nodes;
  }

 private:
  std::map<std::vector<std::size_t>, std::pair<NodeIndex, Reason>> best_;
};

// A DaemonSet's pod goes with its node.
bool needsNode(const Workload& pod, const Fleet& fleet) {
  return !pod.terminating &&
         (pod.wait ? !fleet.hasLost(pod.wait->pinnedNode) : !pod.isDaemon() && fleet.hasLost(pod.node()));
}

}  // namespace

SchedulingQueue::SchedulingQueue(Evaluation& evaluation) : evaluation_(evaluation) {
  std::map<PodTraits, std::size_t> alike;
  for (const Workload* pod : evaluation.facts().pods()) {
    if (!needsNode(*pod, evaluation.fleet())) continue;
    PodInfo podInfo = evaluation.podInfoFor(*pod);
    const std::string_view nominated = pod->wait ? std::string_view(pod->wait->nominatedNode) : "";
    const std::size_t group =
        nominated.empty() ? alike.try_emplace(podInfo, groups_.size()).first->second : groups_.size();
    if (!nominated.empty()) {
      ClusterSnapshot& cluster = evaluation.cluster();
      if (const NodeIndex node = cluster.find(nominated); node != kNoNode)
        nominees_[node].push_back(&cluster.addPod(podInfo));
    }
    if (group == groups_.size()) groups_.push_back({std::move(podInfo)});
    groups_[group].pods.push_back(pod);
  }
}

// The scheduler keeps a node's room for the pods that are preempting there, against those that rank no higher.
std::optional<FilterResult> SchedulingQueue::withNominees(const PodInfo& pod, NodeIndex node) {
  const auto nominees = nominees_.find(node);
  if (nominees == nominees_.end()) return std::nullopt;
  ClusterSnapshot& cluster = evaluation_.cluster();
  const ClusterSnapshot::WhatIf undo(cluster);
  for (const PodInfo* nominee : nominees->second) {
    if (nominee->workload != pod.workload && nominee->priority >= pod.priority) cluster.move(*nominee, node);
  }
  return FilterState(pod, cluster).on(node);
}

NodeStatuses SchedulingQueue::statusesOf(const PodInfo& pod, bool inFull) {
  ClusterSnapshot& cluster = evaluation_.cluster();
  FilterState filterState(pod, cluster);
  NodeStatuses statuses{.unchecked = filterState.unchecked()};
  Refusals refusals(inFull);
  NearMisses nearMisses;
  std::vector<std::size_t> causes;
  for (NodeIndex node = 0; node < cluster.size(); ++node) {
    const FilterResult& alone = filterState.on(node);
    const std::optional<FilterResult> reserved = alone.fits() ? withNominees(pod, node) : std::nullopt;
    const FilterResult& fit = reserved ? *reserved : alone;
    if (fit.fits()) {
      statuses.fits.push_back(node);
      for (const std::string& unknown : fit.unchecked) addUnique(statuses.unchecked, unknown);
      continue;
    }
    causes.clear();
    for (const Reason& reason : fit.reasons) causes.push_back(refusals.add(reason, node));
    if (statuses.fits.empty()) nearMisses.add(causes, fit, node);
  }
  statuses.refusals = refusals.take();
  statuses.nearMisses = nearMisses.take();
  return statuses;
}

std::string describe(const RefusingNodes& refusal, const ClusterSnapshot& cluster) {
  const std::string text = describe(refusal.reason);
  return refusal.example == kNoNode
             ? text
             : fmt::format("{} [on {}; the others are no better]", text, cluster[refusal.example].name);
}

Strings namesOf(const std::vector<NodeIndex>& nodes, const ClusterSnapshot& cluster) {
  Strings names;
  names.reserve(nodes.size());
  for (const NodeIndex node : nodes) names.push_back(cluster[node].name);
  return names;
}

}  // namespace podberth
