#include "rules/plan/placer.h"

#include <algorithm>
#include <random>
#include <set>

#include "rules/plan/fill.h"

namespace podberth {
namespace {

bool needsSameNode(const Task& task) {
  const auto& terms = task.batch->model.pod->podAffinity;
  return std::ranges::find(terms, kHostnameLabel, &PodTerm::topologyKey) != terms.end();
}

bool keepsApart(const Task& task) {
  const Pod& pod = *task.batch->model.pod;
  return task.batch->count > 1 && (!pod.antiAffinity.empty() || !pod.hostPorts.empty() || !pod.spreads.empty());
}

// For each of the task's pods, the room that others will need on its node.
Amounts roomForCompany(const Task& task) {
  Amounts room;
  for (const Task* follower : task.followers) {
    if (needsSameNode(*follower))
      room = room + (follower->each() * ((follower->left + task.batch->count - 1) / task.batch->count));
  }
  const bool startsItsGroup = !task.follows && needsSameNode(task) && task.left == task.batch->count;
  return startsItsGroup ? room + (task.each() * (task.left - 1)) : room;
}

bool needsDevice(const Task& task) {
  return task.isConstrained && std::ranges::any_of(task.batch->model.demand->requests,
                                                   [](const auto& one) { return isExtendedResource(one.first); });
}

bool hasIdleDevice(const NodeShape& shape, const Demand& demand) {
  return std::ranges::any_of(shape.size, [&](const auto& one) {
    return one.second.isPositive() && isExtendedResource(one.first) && !demand.requests.contains(one.first);
  });
}

}  // namespace

void Placer::place(std::vector<Task>& tasks) {
  std::vector<Task*> order;
  for (Task& task : tasks) {
    if (task.left > 0) order.push_back(&task);
  }
  // Jobs can wait, and a pod with few pools to choose from must not find them full of pods that had a choice.
  const auto group = [&](const Task* task) {
    return std::tuple(task->finishes(), strategy_.byPriority ? -task->batch->model.priority : 0, !needsDevice(*task),
                      strategy_.variation % 3 == 2 ? 0 : task->taste->supplies.size(),
                      strategy_.constrainedFirst && !task->isConstrained && task->followers.empty(), task->isDesperate);
  };
  std::vector<std::pair<std::pair<decltype(group(nullptr)), double>, Task*>> ranked;
  ranked.reserve(order.size());
  std::minstd_rand noise(
      strategy_.variation);  // NOLINT(cert-msc32-c, cert-msc51-cpp): the plan must be the same each time.
  for (Task* task : order) {
    const double upset = strategy_.variation > 1 ? 1 + (static_cast<double>(noise() % 1000) / 1000) : 1;
    ranked.push_back({{group(task), -task->size * upset}, task});
  }
  std::ranges::sort(ranked);
  std::ranges::transform(ranked, order.begin(), [](const auto& one) { return one.second; });
  for (auto first = order.begin(); first != order.end();) {
    const auto last = std::find_if(first, order.end(), [&](const Task* task) { return group(task) != group(*first); });
    if (strategy_.fillsNodes && std::get<4>(group(*first))) fillNodes({first, last});
    for (; first != last; ++first) {
      if (!(*first)->follows) placeWithFollowers(**first);
    }
  }
  // A pod that came later may have brought a companion, or evened out a spread.
  for (bool progress = true; std::exchange(progress, false);) {
    for (Task* task : order) {
      const Pod& pod = *task->batch->model.pod;
      const std::int64_t before = task->left;
      if (!pod.podAffinity.empty() || !pod.spreads.empty()) placePods(*task, task->left);
      progress = progress || task->left < before;
    }
  }
}

void Placer::placeWithFollowers(Task& task) {
  const std::int64_t before = task.left;
  placePods(task, task.left);
  for (Task* follower : task.left < before ? task.followers : std::vector<Task*>()) placeWithFollowers(*follower);
}

void Placer::placePods(Task& task, std::int64_t most) {
  const std::int64_t leaves = task.left - most;
  const auto inEachTier = [&](bool toTheBrim, bool keepsRoom) {
    for (std::size_t i = 0; i < task.taste->tiers.size() && task.left > leaves; ++i) {
      Round round{task, task.taste->tiers[i], toTheBrim, keepsRoom, leaves};
      if (task.isDesperate) round.tier.reset();
      run(round);
      if (task.isDesperate) break;
    }
  };
  const auto isEstimated = [](const NodeOption& option) { return option.vacancy.sure != option.vacancy.most; };
  if (!task.followers.empty() || needsSameNode(task)) inEachTier(task.isDesperate, true);
  inEachTier(task.isDesperate, false);
  if (task.left > leaves && !task.isDesperate && !strategy_.isSure &&
      std::ranges::any_of(layout_.options(), isEstimated))
    inEachTier(true, false);
}

bool Placer::suits(const Round& round, const Fit& verdict) {
  return verdict.fits() && (!round.tier || Tier::of(verdict) == *round.tier);
}

void Placer::run(Round& round) {
  Task& task = round.task;
  const Amounts each = task.each();
  const Amounts Vacancy::* room = round.toTheBrim ? &Vacancy::most : &Vacancy::sure;
  const std::vector<NodeBrief>& briefs = cluster_.briefs();
  for (NodeIndex node = 0; node < briefs.size() && task.left > round.leaves; ++node) {
    if ((briefs[node].vacancy.*room).holds(each) && suits(round, task.taste->verdicts->of(node))) offer(round, node);
  }
  while (task.left > round.leaves) {
    bool progress = false;
    for (const NodeIndex node : std::exchange(round.skewed, {})) progress = offer(round, node) || progress;
    if (!progress && !grow(round)) break;
  }
}

bool Placer::hasRoom(const Round& round, NodeIndex node, std::int64_t placedThere) const {
  const Task& task = round.task;
  const Vacancy& vacancy = cluster_.briefs()[node].vacancy;
  const Amounts& room = round.toTheBrim ? vacancy.most : vacancy.sure;
  if (!round.keepsRoom) return room.holds(task.each());
  const auto couldNotJoin = [&](const Task* follower) {
    return needsSameNode(*follower) &&
           ((placedThere > 0 && keepsApart(*follower)) || !follower->taste->verdicts->of(node).fits());
  };
  return room.holds(task.each() + (roomForCompany(task) * (placedThere + 1))) &&
         std::ranges::none_of(task.followers, couldNotJoin);
}

// Places as many pods as the node takes, and says whether it took any.
bool Placer::offer(Round& round, NodeIndex node) {
  Task& task = round.task;
  std::int64_t placed = 0;
  for (; task.left > round.leaves && hasRoom(round, node, placed); ++placed) {
    const Tenant& pod = task.batch->podAt(task.batch->count - task.left, layout_.evaluation);
    if (!round.trial) {
      round.trial.emplace(pod, cluster_, task.taste->verdicts);
    } else if (!pod.mounts.empty()) {
      round.trial->turnTo(pod);
    }
    if (!round.trial->admits(node)) {
      const Fit& fit = round.trial->latest();
      if (fit.onlyFor<refusal::Skewed>()) round.skewed.push_back(node);
      if (!fit.fits() && !fit.onlyForRoom()) round.refusedBy = filterOf(fit.reasons.front());
      break;
    }
    if (round.trial->latest().tight) ++task.tight;
    layout_.put(pod, node);
    latest_ = node;
    --task.left;
    *task.backlog = *task.backlog - task.each();
    if (!pod.labels->contains("apps.kubernetes.io/pod-index")) {
      round.trial->notePlaced(pod);
    } else {
      round.trial.reset();
    }
  }
  return placed > 0;
}

// The best first: the smallest node that holds all that is left, or else the largest.
std::vector<const NodeOption*> Placer::optionsFor(const Round& round) const {
  using Growth = Strategy::Growth;
  const Task& task = round.task;
  const Demand& demand = *task.batch->model.demand;
  const auto roomOf = [&](const NodeOption& one) { return round.toTheBrim ? one.vacancy.most : one.vacancy.sure; };
  // Pods that keep apart get a node each, which need hold only its share of the rest.
  const std::int64_t nodes = keepsApart(task) || demand.takesNode ? task.left : 1;
  const Amounts backlog{task.backlog->cpu / nodes, task.backlog->memory / nodes, task.backlog->pods / nodes};
  std::vector<std::pair<std::tuple<std::int64_t, bool, bool, double, std::int64_t>, const NodeOption*>> ranked;
  for (const NodeOption& option : layout_.options()) {
    const bool isAllowed =
        strategy_.growth == Growth::Unlimited
            ? cluster_.size() < 2 * Layout::kMostNewNodes
            : layout_.mayAdd(option) && (strategy_.growth == Growth::WithinBounds || layout_.isBounded(option.supply));
    const Amounts room = roomOf(option);
    if (!isAllowed || !room.holds(task.each()) || !suits(round, task.taste->verdicts->ofLook(option.look)) ||
        (!option.zone.empty() && option.zone == strategy_.lostZone))
      continue;
    // A CPU costs about as much as 7 GiB.
    const Resources& size = option.model->shape.size;
    const double cost = amountOf(size, kCpu).approximately() + (amountOf(size, kMemory).approximately() / 7.5e9);
    const bool holdsAll = room.holds(backlog);
    ranked.push_back({{-layout_.supplies()[option.supply].pool->weight, hasIdleDevice(option.model->shape, demand),
                       !holdsAll, holdsAll ? cost : -cost, layout_.nodesIn(option)},
                      &option});
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& one) { return one.first; });
  std::vector<const NodeOption*> options;
  options.reserve(ranked.size());
  for (const auto& [rank, option] : ranked) options.push_back(option);
  return options;
}

bool Placer::grow(Round& round) {
  if (strategy_.growth == Strategy::Growth::None) return false;
  // A machine of another size in the same place would meet the same pods.
  constexpr std::size_t kMostTriesInOnePlace = 4;
  std::multiset<std::pair<std::size_t, std::string_view>> tried;
  for (const NodeOption* option : optionsFor(round)) {
    if (tried.count({option->supply, option->zone}) == kMostTriesInOnePlace ||
        !fit(*round.task.batch->model.demand, option->empty).fits())
      continue;
    tried.emplace(option->supply, option->zone);
    Cluster::WhatIf undo(cluster_);
    const std::size_t skewed = round.skewed.size();
    round.trial.reset();
    if (offer(round, layout_.add(*option, round.refusedBy))) {
      undo.keep();
      return true;
    }
    round.skewed.resize(skewed);
    round.trial.reset();
  }
  return false;
}

// The largest pod that is left opens a node, and the search fills the rest of it.
void Placer::fillNodes(std::span<Task*> group) {
  std::vector<Task*> tasks(group.begin(), group.end());
  double nodes = 1;
  for (const Task* task : tasks) nodes += task->size * static_cast<double>(task->left) / 2;
  const auto steps = static_cast<std::int64_t>(std::clamp(1e7 / (nodes * nodes), 300.0, 1e5));
  for (NodeIndex node = 0; node < cluster_.size(); ++node) fill(node, tasks, steps);
  while (!tasks.empty()) {
    Task& lead = *tasks.front();
    const std::int64_t before = lead.left;
    placePods(lead, std::min<std::int64_t>(lead.left, 1));
    if (lead.left == before) tasks.erase(tasks.begin());
    if (lead.left < before) fill(latest_, tasks, steps);
  }
}

void Placer::fill(NodeIndex node, std::vector<Task*>& tasks, std::int64_t steps) {
  if (tasks.empty()) return;
  const bool isDesperate = tasks.front()->isDesperate;
  const Amounts Vacancy::* end = isDesperate ? &Vacancy::most : &Vacancy::sure;
  const auto tierOf = [&](const Task& task) {
    return isDesperate ? std::nullopt : std::optional(task.taste->tiers.front());
  };
  // Among thousands of tasks, an even sample has as good a fit.
  const std::size_t stride = 1 + (tasks.size() / static_cast<std::size_t>(std::max<std::int64_t>(steps, 64)));
  const Amounts room = cluster_.briefs()[node].vacancy.*end;
  std::vector<Task*> candidates;
  std::vector<FillItem> items;
  for (std::size_t i = node % stride; i < tasks.size(); i += stride) {
    Task& task = *tasks[i];
    if (task.left == 0 || task.taste->tiers.empty() || !room.holds(task.each()) ||
        !suits({task, tierOf(task), false, false, 0}, task.taste->verdicts->of(node)))
      continue;
    candidates.push_back(&task);
    items.push_back({task.each(), task.left});
  }
  if (items.empty()) return;
  const NodeOption* option = layout_.originOf(node).option;
  // Going on for less can use up the small pods, which later nodes need.
  const double goodEnough = strategy_.variation % 2 == 0 ? 0.005 : 1e-9;
  const std::vector<std::int64_t> counts = bestFill(room, option != nullptr ? option->vacancy.*end : room,
                                                    *candidates.front()->backlog, items, {steps, goodEnough});
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    Round round{*candidates[i], std::nullopt, isDesperate, false, candidates[i]->left - counts[i]};
    offer(round, node);
  }
  if (stride == 1 || node % stride == 0) std::erase_if(tasks, [](const Task* task) { return task->left == 0; });
}

}  // namespace podberth
