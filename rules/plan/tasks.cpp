#include "rules/plan/tasks.h"

#include <algorithm>

#include "rules/schedule/pod_selector.h"
#include "rules/schedule/selector_index.h"

namespace podberth {

Tasks::Tasks(Layout& layout, std::deque<Batch>& batches) {
  all.reserve(batches.size());
  for (Batch& batch : batches) {
    const Taste& taste = tasteOf(layout.verdictsFor(*batch.model.demand), layout);
    Task& task = all.emplace_back(Task{&batch, &taste, &backlogs_[taste.home], batch.count});
    *task.backlog = *task.backlog + (task.each() * batch.count);
    const auto share = [&](std::int64_t Amounts::* part) {
      return static_cast<double>(task.each().*part) /
             static_cast<double>(std::max<std::int64_t>(taste.largestNode.*part, 1));
    };
    task.size = batch.model.demand->takesNode ? 2 : share(&Amounts::cpu) + share(&Amounts::memory);
    task.isConstrained = batch.isConstrained();
  }
  linkFollowers(layout.cluster.facts());
}

const Taste& Tasks::tasteOf(ShapeVerdicts& verdicts, const Layout& layout) {
  const auto [entry, isNew] = tastes_.try_emplace(&verdicts, Taste{&verdicts});
  Taste& taste = entry->second;
  if (!isNew) return taste;
  const auto looks = static_cast<std::uint32_t>(layout.cluster.looks().size());
  for (std::uint32_t look = 0; look < looks; ++look) {
    if (const Fit& verdict = verdicts.ofLook(look); verdict.fits()) addUnique(taste.tiers, Tier::of(verdict));
  }
  for (NodeIndex node = 0; verdicts.mindsNames() && node < layout.cluster.size(); ++node) {
    if (const Fit& verdict = verdicts.of(node); verdict.fits()) addUnique(taste.tiers, Tier::of(verdict));
  }
  std::ranges::sort(taste.tiers);
  for (std::uint32_t look = 0; look < looks; ++look) {
    if (const Fit& verdict = verdicts.ofLook(look); verdict.fits() && Tier::of(verdict) == taste.tiers.front())
      taste.home.push_back(look);
  }
  for (const NodeOption& option : layout.options()) {
    if (!verdicts.ofLook(option.look).fits()) continue;
    taste.supplies.insert(option.supply);
    taste.largestNode = std::max(taste.largestNode, option.vacancy.sure);
  }
  return taste;
}

void Tasks::linkFollowers(const ClusterFacts& facts) {
  std::vector<std::pair<Task*, PodSelector>> drawn;
  SelectorIndex index;
  for (Task& task : all) {
    const Tenant& pod = task.batch->model;
    if (pod.pod->podAffinity.empty()) continue;
    const PodSelector selector(pod.pod->podAffinity.front(), pod);
    // One that is drawn to its own kind can start anywhere.
    if (selector.labels() == nullptr || selector.selects(pod, facts) == Truth::Yes) continue;
    index.add(*selector.labels(), drawn.size());
    drawn.emplace_back(&task, selector);
  }
  for (Task& task : drawn.empty() ? std::span<Task>() : std::span(all)) {
    for (const std::size_t number : index.candidates(*task.batch->model.labels)) {
      auto& [follower, selector] = drawn[number];
      if (selector.selects(task.batch->model, facts) == Truth::No) continue;
      follower->follows = true;
      task.followers.push_back(follower);
    }
  }
}

}  // namespace podberth
