#include "rules/plan/diagnosis.h"

#include <fmt/format.h>

#include "rules/plan/remedies.h"
#include "rules/schedule/trial.h"
#include "rules/schedule/wording.h"

namespace podberth {
namespace {

ScaleUp scaleUpOf(const Supply& supply, const Tenant& pod, Cluster& cluster) {
  std::optional<ScaleUp> best;
  for (const NodeTemplate& node : supply.templates) {
    // No other pod's whereabouts can make up for the wrong labels, taints or size.
    Fit outcome = fit(*pod.demand, NodeState(node.shape));
    if (outcome.fits()) {
      const Cluster::WhatIf undo(cluster);
      const NodeIndex added = node.addTo(cluster, "(new)");
      outcome = Trial(pod, cluster).on(added);
    }
    if (!best || outcome.reasons.size() < best->fit.reasons.size()) best = {&supply, &node, std::move(outcome)};
    if (best->fit.fits()) break;
  }
  return std::move(*best);
}

// As the scheduler does: take every pod of lower priority away, then put back as many as can stay.
std::optional<Preemption> preemptionOn(NodeIndex node, const Tenant& pod, Cluster& cluster) {
  std::vector<const Tenant*> lower = cluster[node].state.pods();
  std::erase_if(lower, [&](const Tenant* other) { return other->priority >= pod.priority; });
  if (lower.empty()) return std::nullopt;
  std::ranges::sort(lower, {}, [](const Tenant* other) { return std::pair(-other->priority, other->name); });
  const Cluster::WhatIf undo(cluster);
  for (const Tenant* other : lower) cluster.move(*other, kNoNode);
  if (!Trial(pod, cluster).admits(node)) return std::nullopt;
  Preemption preemption{node};
  for (const Tenant* other : lower) {
    cluster.move(*other, node);
    if (Trial(pod, cluster).admits(node)) continue;
    cluster.move(*other, kNoNode);
    preemption.victims.push_back(other);
  }
  return preemption;
}

// Evicting pods can only make room: it changes no label, and brings no companion or volume.
bool onlyPodsAreInTheWay(const Fit& fit) {
  using namespace refusal;
  const auto tooSmall = [](const Reason& reason) {
    return std::holds_alternative<Shortfall>(reason) && !std::get<Shortfall>(reason).used.isPositive();
  };
  return fit.onlyFor<Shortfall, TooManyPods, PortTaken, Skewed, Repelled, ClaimInUse, TooManyVolumes>() &&
         std::ranges::none_of(fit.reasons, tooSmall);
}

std::optional<Preemption> preemptionFor(const Tenant& pod, Cluster& cluster) {
  if (!pod.pod->preempts || pod.priority <= cluster.tenants().lowestPriority()) return std::nullopt;
  // The scheduler too looks at a sample of the nodes.
  constexpr std::size_t kMostTried = 100;
  Trial trial(pod, cluster);
  std::size_t tried = 0;
  const auto ranksLower = [&](const Tenant* other) { return other->priority < pod.priority; };
  for (NodeIndex node = 0; node < cluster.size() && tried < kMostTried; ++node) {
    if (!onlyPodsAreInTheWay(trial.on(node)) || std::ranges::none_of(cluster[node].state.pods(), ranksLower)) continue;
    ++tried;
    if (auto found = preemptionOn(node, pod, cluster)) return found;
  }
  return std::nullopt;
}

}  // namespace

const std::vector<Supply>& Diagnoser::supplies() {
  if (supplies_) return *supplies_;
  supplies_ = suppliesOf(evaluation_);
  // Nodes of no pool serve only as models for a remedy, and a few different ones will do.
  constexpr std::size_t kMostLoneNodes = 12;
  std::vector<const NodeShape*> models;
  std::vector<Supply> kept;
  for (Supply& supply : *supplies_) {
    if (supply.isLoneNode()) {
      const NodeShape& shape = supply.templates.front().shape;
      if (models.size() == kMostLoneNodes ||
          std::ranges::any_of(models, [&](const NodeShape* model) { return *model == shape; }))
        continue;
      models.push_back(&shape);
    }
    kept.push_back(std::move(supply));
  }
  return *(supplies_ = std::move(kept));
}

Diagnosis Diagnoser::diagnose(const Tenant& pod, bool inFull) {
  Diagnosis diagnosis{queue_.standingOf(pod, inFull)};
  if (!diagnosis.standing.fits.empty()) return diagnosis;
  Cluster& cluster = evaluation_.cluster();
  std::vector<ScaleUp> newNodes;
  for (const Supply& supply : supplies()) {
    newNodes.push_back(scaleUpOf(supply, pod, cluster));
    if (!supply.isLoneNode()) diagnosis.scaleUps.push_back(newNodes.back());
  }
  std::ranges::stable_sort(newNodes, {},
                           [](const ScaleUp& one) { return std::pair(one.fit.reasons.size(), one.supply->isFull()); });
  diagnosis.preemption = preemptionFor(pod, cluster);
  diagnosis.remedies = remediesFor(pod, diagnosis.standing.nearMisses, newNodes, evaluation_);
  return diagnosis;
}

std::string describe(const ScaleUp& scaleUp) {
  const Supply& supply = *scaleUp.supply;
  const Strings zones = scaleUp.node->shape.zones();
  const std::string node = zones.size() == 1 ? "a new node in zone " + zones.front() : "a new node";
  if (!scaleUp.fit.fits()) {
    const char* others =
        supply.namesZones() ? ", nor would one in its other zones" : ", nor would one like its other nodes";
    return fmt::format("{} would not take it{}: {}", node, supply.templates.size() > 1 ? others : "",
                       join(reasonTexts(scaleUp.fit), "; "));
  }
  const std::string caveat =
      scaleUp.fit.unchecked.empty() ? "" : fmt::format(" (unchecked: {})", join(scaleUp.fit.unchecked));
  if (supply.isFull())
    return fmt::format("{} would take it{}, but the pool is at its maximum of {}", node, caveat,
                       counted(static_cast<std::size_t>(*supply.most()), "node"));
  if (supply.pool->isObserved())
    return fmt::format("{} would take it, if the pool may grow beyond its {}", node,
                       counted(static_cast<std::size_t>(supply.nodes), "node"));
  return fmt::format("{} would take it{}, and the pool has {}{}", node, caveat, supply.nodes,
                     supply.most() ? fmt::format(" of at most {}", *supply.most()) : " and no maximum");
}

std::string describe(const Remedy& remedy) {
  Strings steps;
  for (const Step& step : remedy.steps) steps.push_back(describe(step, remedy.node));
  return join(steps, ", and ");
}

}  // namespace podberth
