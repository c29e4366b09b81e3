#include "rules/plan/capacity.h"

#include <algorithm>
#include <unordered_set>

namespace podberth {
namespace {

bool isTiedToOthers(const Pod& pod) {
  return !pod.spreads.empty() || !pod.podAffinity.empty() || !pod.antiAffinity.empty() || !pod.hostPorts.empty();
}

// What runs already is pod-pending's concern, and what hardly fits an empty node is unschedulable's.
std::unordered_set<const Workload*> workloadsInDoubt(Evaluation& evaluation) {
  Pools& pools = *evaluation.pools();
  const Scale least{.replicas = Scale::Replicas::Least};
  const auto isEndless = [&](std::size_t pool) { return !pools.at(pool).maxNodes && pools.at(pool).ceiling.empty(); };
  std::unordered_set<const Workload*> planned;
  std::vector<const Workload*> sureOfRoom;
  bool anyIsDrawn = false;
  for (const Resolved& workload : evaluation.workloads()) {
    if (workload->object->stored || workload->finishes || workload.elsewhere != nullptr ||
        least.countOf(workload) == 0 || evaluation.facts().priorityOf(*workload.pod) < 0)
      continue;
    const Reach& reach = pools.reach(workload);
    if (reach.fitting.empty() || reach.isTight) continue;
    anyIsDrawn = anyIsDrawn || !workload.pod->podAffinity.empty();
    const bool mayVieForVolumes = !workload.pod->claims.empty() && least.countOf(workload) > 1;
    if (isTiedToOthers(*workload.pod) || mayVieForVolumes || std::ranges::none_of(reach.fitting, isEndless)) {
      planned.insert(workload.workload);
    } else {
      sureOfRoom.push_back(workload.workload);
    }
  }
  if (anyIsDrawn) planned.insert(sureOfRoom.begin(), sureOfRoom.end());
  return planned;
}

std::vector<CapacityCheck::Squeeze> squeezesIn(Packing& packing) {
  std::map<std::size_t, CapacityCheck::Squeeze> bySupply;
  const Layout& layout = packing.layout();
  for (std::size_t i = 0; i < packing.batches().size(); ++i) {
    const Batch& batch = packing.batches()[i];
    if (packing.tight()[i] == 0) continue;
    const Tenant& last = *batch.pods[static_cast<std::size_t>(batch.count - packing.pending()[i] - 1)];
    const std::size_t index = layout.originOf(last.node).supply;
    const Supply& supply = layout.supplies()[index];
    bySupply.try_emplace(index, CapacityCheck::Squeeze{supply.pool, supply.nodes})
        .first->second.workloads.push_back(batch.workload);
  }
  std::vector<CapacityCheck::Squeeze> squeezes;
  squeezes.reserve(bySupply.size());
  for (auto& [index, squeeze] : bySupply) squeezes.push_back(std::move(squeeze));
  return squeezes;
}

}  // namespace

CapacityCheck::CapacityCheck(Evaluation& evaluation) {
  const auto planned = workloadsInDoubt(evaluation);
  if (planned.empty() && !evaluation.pools()->crowdsOutDaemonSet()) return;
  const auto isPlanned = [&](const Resolved& one) {
    return planned.contains(one.workload) || (one->isDaemon() && one->object->kind != "Pod");
  };
  Packing packing(evaluation, {.replicas = Scale::Replicas::Least, .only = isPlanned}, Packing::Aim::AnyThatFits);
  pending = pendingOf(packing);
  if (pending.empty()) squeezes = squeezesIn(packing);
  const std::vector<std::int64_t> wanted = packing.nodesWanted();
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Supply& supply = packing.layout().supplies()[i];
    if (wanted[i] > supply.nodes) nodesWanted[supply.pool] = wanted[i];
  }
}

}  // namespace podberth
