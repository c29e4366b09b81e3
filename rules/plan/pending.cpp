#include "rules/plan/pending.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "rules/plan/bounds.h"
#include "rules/plan/conflicts.h"
#include "rules/plan/spread_bound.h"
#include "rules/schedule/wording.h"

namespace podberth {
namespace {

std::pair<Cause, std::optional<Path>> blameFor(const Reason& reason) {
  using namespace refusal;
  if (const auto* skewed = std::get_if<Skewed>(&reason)) return {Cause::Spread, skewed->spread->path};
  if (const auto* unlabelled = std::get_if<NoSpreadLabel>(&reason)) return {Cause::Spread, unlabelled->spread->path};
  if (const auto* taken = std::get_if<PortTaken>(&reason)) return {Cause::Conflict, taken->port->path};
  if (const auto* alone = std::get_if<NoCompanion>(&reason)) return {Cause::Conflict, alone->term->path};
  if (const auto* repelled = std::get_if<Repelled>(&reason))
    return {Cause::Conflict, repelled->byOwnTerm ? std::optional(repelled->term->path) : std::nullopt};
  if (const auto* used = std::get_if<ClaimInUse>(&reason)) return {Cause::Conflict, used->mount->use->path};
  const bool isVolume = filterOf(reason) == ClaimUnusable::kFilter || filterOf(reason) == VolumeElsewhere::kFilter;
  return {isVolume ? Cause::Volume : Cause::Capacity, std::nullopt};
}

// A constraint is at fault if it alone closes a node that has room.
void noteCause(const Fit& fit, Pending& into) {
  if (fit.fits() || into.cause != Cause::Capacity ||
      fit.has<refusal::Shortfall, refusal::TooManyPods, refusal::NodeTaken>())
    return;
  std::tie(into.cause, into.path) = blameFor(fit.reasons.front());
}

std::string limitOf(const Supply& supply) {
  const std::string nodes = counted(static_cast<std::size_t>(supply.nodes), "node");
  if (supply.pool->isObserved()) return fmt::format("it has {} now, and no file says how far it may grow", nodes);
  if (supply.isFull()) return "it is at its maximum of " + nodes;
  if (!supply.pool->ceiling.empty()) return "it is at its limit of " + describe(supply.pool->ceiling);
  return supply.pool->maxNodesPerZone ? "it is at its maximum in that zone" : "the plan stops at " + nodes;
}

// The new node that comes nearest to taking the pod. Empty if none has the labels, taints and size for it.
std::optional<std::string> aboutNewNode(const Tenant& pod, std::size_t supply, Layout& layout, Pending& into,
                                        std::string_view lostZone, bool& refuses) {
  constexpr int kMostTried = 12;
  int tried = 0;
  std::optional<std::pair<std::size_t, std::string>> best;
  for (const NodeOption& option : layout.options()) {
    if (option.supply != supply || tried == kMostTried || !fit(*pod.demand, option.empty).fits()) continue;
    if (!option.zone.empty() && option.zone == lostZone) {
      if (!best) best = {SIZE_MAX, "it has no other zone"};
      continue;
    }
    ++tried;
    std::string limit = limitOf(layout.supplies()[supply]);
    const Cluster::WhatIf undo(layout.cluster);
    const NodeIndex node = layout.add(option);
    const Fit outcome = Trial(pod, layout.cluster).on(node);
    if (outcome.fits()) return limit;
    noteCause(outcome, into);
    if (!best || outcome.reasons.size() < best->first)
      best = {outcome.reasons.size(), "on a new node, " + join(reasonTexts(outcome), " and ")};
  }
  refuses = best.has_value();
  return best ? std::optional(best->second) : std::nullopt;
}

// The one that comes nearest, of those that have the labels and taints.
std::optional<std::string> aboutNodes(const Tenant& pod, std::size_t supply, Layout& layout, Pending& into) {
  Trial trial(pod, layout.cluster);
  std::optional<NodeIndex> nearest;
  std::pair<std::size_t, std::int64_t> distance;
  for (const NodeIndex node : layout.nodesOf(supply)) {
    if (!layout.verdictsFor(*pod.demand).of(node).fits()) continue;
    const Fit& fit = trial.on(node);
    noteCause(fit, into);
    const std::pair own(fit.reasons.size(), -layout.cluster.briefs()[node].vacancy.most.cpu);
    if (fit.fits() || (nearest && own >= distance)) continue;
    nearest = node;
    distance = own;
  }
  if (!nearest) return std::nullopt;
  return fmt::format("on {}, {}", layout.cluster[*nearest].name, join(reasonTexts(trial.on(*nearest)), " and "));
}

// What a proof may rest on: the default scheduler places it, at the size and with the tolerations that we see.
bool isCertain(const Batch& batch, const ClusterFacts& facts) {
  const Pod& pod = *batch.model.pod;
  const Object* scaler = facts.verticalScalerOf(*batch.workload->object);
  const bool isResized = pod.resizedLater || (scaler != nullptr && scaler->as<VerticalScaler>()->updateMode != "Off");
  return !batch.model.workload->finishes && !batch.workload.undecided && batch.workload.elsewhere == nullptr &&
         !givesWay(batch.model) && !isResized && pod.scheduler.empty() && pod.gates.empty() &&
         pod.runtimeClass.empty() && pod.nodeName.empty();
}

class Prover {
 public:
  explicit Prover(Packing& packing) : evaluation_(packing.layout().evaluation), pools_(*evaluation_.pools()) {
    for (const Batch& batch : packing.batches()) {
      const Reach& reach = pools_.reach(*batch.model.demand, false);
      if (reach.fitting.empty() || !isCertain(batch, evaluation_.facts())) continue;
      // Replicas that differ only in their claims are one load.
      const bool continues = !loads_.empty() && loads_.back().batch->workload.workload == batch.workload.workload &&
                             loads_.back().batch->model.pod == batch.model.pod &&
                             loads_.back().batch->model.labels == batch.model.labels;
      if (!continues) loads_.push_back({&batch, 0, &reach.fitting});
      loads_.back().pods += batch.count;
      loadOf_[&batch] = loads_.size() - 1;
    }
    for (Proof& proof : capacityProofs(loads_, pools_)) {
      const auto kept = keep(std::move(proof));
      for (const auto& [workload, pods] : kept->workloads) {
        auto& known = byCapacity_[workload.workload];
        if (!known || (known->isAssumed && !kept->isAssumed)) known = kept;
      }
    }
  }

  std::shared_ptr<const Proof> prove(const Batch& batch, bool inDepth) {
    if (pools_.reach(*batch.model.demand, false).fitting.empty())
      return keep({.cause = Cause::NoPool, .text = "it fits no pool, even on an empty node"});
    const auto load = loadOf_.find(&batch);
    if (load == loadOf_.end()) return nullptr;
    const auto& byCapacity = byCapacity_[batch.workload.workload];
    if ((byCapacity && !byCapacity->isAssumed) || !inDepth) return byCapacity;
    auto proof = conflictProof(loads_[load->second], loads_, pools_);
    if (!proof) proof = spreadProof(loads_[load->second], evaluation_);
    return proof ? keep(std::move(*proof)) : byCapacity;
  }

 private:
  // Real Nodes need not be what their pools' files say.
  std::shared_ptr<const Proof> keep(Proof proof) const {
    proof.isAssumed = proof.isAssumed || (proof.cause != Cause::NoPool && !evaluation_.fleet().nodes().empty());
    return std::make_shared<const Proof>(std::move(proof));
  }

  Evaluation& evaluation_;
  Pools& pools_;
  Loads loads_;
  std::map<const Batch*, std::size_t> loadOf_;
  std::map<const Workload*, std::shared_ptr<const Proof>> byCapacity_;
};

void addCrowdedOutDaemons(Layout& layout, std::vector<Pending>& all) {
  std::map<const Workload*, std::size_t> known;
  for (NodeIndex node = 0; node < layout.cluster.size(); ++node) {
    for (const Tenant* pod : layout.originOf(node).crowdedOut) {
      const auto [entry, isNew] = known.try_emplace(pod->workload, all.size());
      if (isNew) {
        Pending& pending = all.emplace_back(Pending{speakerOf(*pod, layout.evaluation)});
        const Fit fit = Trial(*pod, layout.cluster).on(node);
        noteCause(fit, pending);
        pending.reasons = {fmt::format("on {}, {}", layout.cluster[node].name, join(reasonTexts(fit), " and "))};
      }
      all[entry->second].of = ++all[entry->second].pods;
    }
  }
  for (const Event& event : known.empty() ? std::span<const Event>() : std::span(layout.history())) {
    if (const auto found = known.find(event.pod != nullptr ? event.pod->workload : nullptr); found != known.end())
      ++all[found->second].of;
  }
}

}  // namespace

void explainRefusal(const Tenant& pod, Layout& layout, Pending& into, std::string_view lostZone) {
  constexpr std::size_t kMostPools = 12;
  const std::vector<Supply>& supplies = layout.supplies();
  for (std::size_t supply = 0; supply < supplies.size() && into.pools.size() < kMostPools; ++supply) {
    Pending seen{.cause = into.cause, .path = into.path};
    auto onNodes = aboutNodes(pod, supply, layout, seen);
    bool newNodeRefuses = false;
    const auto onNewNode = aboutNewNode(pod, supply, layout, seen, lostZone, newNodeRefuses);
    // What even a new node has against it says the most.
    if (newNodeRefuses) onNodes.reset();
    if (!onNewNode && (!onNodes || !supplies[supply].pool->isObserved())) continue;
    into.cause = seen.cause;
    into.path = seen.path;
    into.pools.push_back(supplies[supply].pool);
    into.reasons.push_back(fmt::format("pool {}: {}{}{}", supplies[supply].pool->name, onNodes.value_or(""),
                                       onNodes && onNewNode ? "; " : "", onNewNode.value_or("")));
  }
  if (!into.pools.empty()) return;
  into.cause = Cause::NoPool;
  for (std::size_t supply = 0; supply < std::min(supplies.size(), kMostPools); ++supply) {
    std::optional<Fit> nearest;
    for (const NodeOption& option : layout.options()) {
      if (option.supply != supply) continue;
      if (Fit one = fit(*pod.demand, option.empty); !nearest || one.reasons.size() < nearest->reasons.size())
        nearest = std::move(one);
    }
    into.reasons.push_back(fmt::format("pool {}: {}", supplies[supply].pool->name, join(reasonTexts(*nearest), "; ")));
  }
}

std::vector<Pending> pendingOf(Packing& packing) {
  // Beyond these, a workload gets the reasons of the first one that asked the same of a node.
  constexpr std::size_t kMostExplained = 200;
  Layout& layout = packing.layout();
  std::vector<Pending> all;
  std::map<const Workload*, std::size_t> known;
  std::map<const ShapeVerdicts*, std::size_t> alike;
  std::optional<Prover> prover;
  for (std::size_t i = 0; i < packing.batches().size(); ++i) {
    const Batch& batch = packing.batches()[i];
    if (packing.pending()[i] == 0) continue;
    const auto [entry, isNew] = known.try_emplace(batch.workload.workload, all.size());
    if (isNew) {
      const auto [model, isFirst] = alike.try_emplace(&layout.verdictsFor(*batch.model.demand), all.size());
      const bool inDepth = isFirst || all.size() < kMostExplained;
      Pending pending{batch.workload};
      if (inDepth) {
        const auto next = static_cast<std::size_t>(batch.count - packing.pending()[i]);
        explainRefusal(next < batch.pods.size() ? *batch.pods[next] : batch.model, layout, pending);
      } else {
        pending.pools = all[model->second].pools;
        pending.reasons = {"its pools have no room left, as for " + all[model->second].workload->object->title()};
      }
      if (!prover) prover.emplace(packing);
      pending.proof = prover->prove(batch, inDepth);
      if (pending.proof) pending.cause = pending.proof->cause;
      if (pending.proof) pending.path = pending.proof->path;
      all.push_back(std::move(pending));
    }
    all[entry->second].pods += packing.pending()[i];
  }
  for (const Batch& batch : packing.batches()) {
    if (const auto found = known.find(batch.workload.workload); found != known.end())
      all[found->second].of += batch.count;
  }
  addCrowdedOutDaemons(layout, all);
  return all;
}

}  // namespace podberth
