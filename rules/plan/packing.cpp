#include "rules/plan/packing.h"

#include <algorithm>
#include <cmath>

#include "rules/plan/bounds.h"

namespace podberth {

Packing::Packing(Evaluation& evaluation, const Scale& scale, Aim aim)
    : roster_(evaluation, scale),
      layout_(evaluation, roster_),
      start_(layout_.cluster.briefs()),
      nodesAtStart_(static_cast<std::int64_t>(layout_.nodeCount())) {
  // What the best attempt did stays in place until the next one starts.
  std::optional<Cluster::WhatIf> undo;
  bool isInPlace = false;
  const auto tryOut = [&](const Strategy& strategy, bool takeAnyway = false) {
    const bool isFirst = !undo;
    undo.emplace(layout_.cluster);
    Outcome next = attempt(strategy);
    isInPlace = isFirst || takeAnyway || next.score < outcome_.score;
    if (isInPlace) outcome_ = std::move(next);
  };
  const auto fallsShort = [&] { return outcome_.score[1] > 0 || outcome_.score[2] > 0; };
  // First fit is the quicker, and filling the tighter.
  const Strategy filling{.constrainedFirst = true, .fillsNodes = true};
  tryOut(aim == Aim::FewestNodes ? filling : Strategy());
  const std::int64_t bound = aim == Aim::FewestNodes ? lowerBound() : 0;
  const auto canImprove = [&](std::int64_t percent) {
    return fallsShort() || (aim == Aim::FewestNodes && outcome_.score[3] * 100 > bound * (100 + percent));
  };
  if (canImprove(3)) tryOut(aim == Aim::FewestNodes ? Strategy() : filling);
  // A small plan can afford to try many orders.
  const auto variations = std::min<std::size_t>(4000 / (outcome_.events.size() + roster_.batches.size() + 1), 24);
  for (std::uint32_t variation = 1; variation <= variations && canImprove(4); ++variation)
    tryOut({.constrainedFirst = true, .fillsNodes = true, .variation = variation});
  fullPools_ = outcome_.fullPools;
  for (const Strategy& strategy : {Strategy(), filling}) {
    if (outcome_.score[1] > 0) tryOut(strategy);
  }
  // The scheduler leaves the pods of the lowest priority Pending.
  const auto differ = [](const Batch& one, const Batch& next) { return one.model.priority != next.model.priority; };
  if (outcome_.score[0] > 0 && std::ranges::adjacent_find(roster_.batches, differ) != roster_.batches.end())
    tryOut({.constrainedFirst = true, .byPriority = true}, true);
  if (isInPlace) undo->keep();
  undo.reset();
  if (!isInPlace) replay();
}

Packing::Outcome Packing::attempt(const Strategy& strategy) {
  const std::size_t start = layout_.history().size();
  Tasks tasks(layout_, roster_.batches);
  for (Task& task : tasks.all)
    task.isDesperate =
        std::ranges::any_of(task.taste->supplies, [&](std::size_t one) { return fullPools_.contains(one); });
  Placer(layout_, strategy).place(tasks.all);
  Outcome outcome;
  for (const Task& task : tasks.all) {
    outcome.pending.push_back(task.left);
    outcome.tight.push_back(task.tight);
    if (task.left > 0) outcome.fullPools.insert(task.taste->supplies.begin(), task.taste->supplies.end());
    outcome.score[0] += task.finishes() ? 0 : task.left;
    outcome.score[1] += task.left;
    outcome.score[2] += task.tight;
  }
  outcome.score[3] = static_cast<std::int64_t>(layout_.nodeCount());
  for (const Event& event : std::span(layout_.history()).subspan(start)) {
    const Origin& origin = layout_.originOf(event.node);
    const bool comesWithItsNode = event.pod != nullptr && event.pod->workload->isDaemon() && origin.option != nullptr;
    if (!comesWithItsNode) outcome.events.emplace_back(event, Origin{origin.supply, origin.option, origin.forcedBy});
  }
  return outcome;
}

void Packing::replay() {
  for (const auto& [event, origin] : outcome_.events) {
    if (event.pod != nullptr) {
      layout_.put(*event.pod, event.node);
    } else {
      layout_.add(*origin.option, origin.forcedBy);
    }
  }
}

// Real Nodes are kept, and need not be what their pools' files say, so only the plain sums hold.
std::int64_t Packing::moreThanRealNodes() const {
  std::int64_t more = 0;
  for (const auto part : {&Amounts::cpu, &Amounts::memory, &Amounts::pods}) {
    double lacking = 0;
    std::int64_t largest = 1;
    for (std::size_t i = 0; i < roster_.batches.size(); ++i) {
      const Batch& batch = roster_.batches[i];
      lacking += static_cast<double>((batch.model.demand->amounts * (batch.count - outcome_.pending[i])).*part);
    }
    for (const NodeBrief& node : start_)
      lacking -= node.isGone ? 0 : static_cast<double>(std::max<std::int64_t>(node.vacancy.most.*part, 0));
    for (const NodeOption& option : layout_.options()) largest = std::max(largest, option.vacancy.most.*part);
    more = std::max(more, static_cast<std::int64_t>(std::ceil(std::max(lacking, 0.0) / static_cast<double>(largest))));
  }
  return more;
}

std::int64_t Packing::lowerBound() {
  Evaluation& evaluation = layout_.evaluation;
  Pools& pools = *evaluation.pools();
  if (!evaluation.fleet().nodes().empty()) return nodesAtStart_ + moreThanRealNodes();
  if (bound_ && bound_->first == outcome_.pending) return bound_->second;
  Loads loads;
  for (std::size_t i = 0; i < roster_.batches.size(); ++i) {
    const Batch& batch = roster_.batches[i];
    const std::int64_t placed = batch.count - outcome_.pending[i];
    const Reach& reach = pools.reach(*batch.model.demand, false);
    if (placed > 0 && !reach.fitting.empty()) loads.push_back({&batch, placed, &reach.fitting});
  }
  bound_ = {outcome_.pending, std::min(podberth::lowerBound(loads, pools), outcome_.score[3])};
  return bound_->second;
}

std::vector<std::int64_t> Packing::nodesWanted() {
  const Cluster::WhatIf undo(layout_.cluster);
  if (outcome_.score[1] > 0) {
    Tasks tasks(layout_, roster_.batches);
    for (std::size_t i = 0; i < tasks.all.size(); ++i) {
      Task& task = tasks.all[i];
      *task.backlog = *task.backlog - (task.each() * (task.left - outcome_.pending[i]));
      task.left = outcome_.pending[i];
    }
    Placer(layout_, {.growth = Strategy::Growth::Unlimited}).place(tasks.all);
  }
  std::vector<std::int64_t> nodes;
  nodes.reserve(layout_.supplies().size());
  for (const Supply& supply : layout_.supplies()) nodes.push_back(supply.nodes);
  return nodes;
}

}  // namespace podberth
