#include <unordered_map>

#include "lint/plan/reports.h"
#include "lint/report/page.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

Value amountsOf(const Amounts& amounts) { return Value::list({amounts.cpu, amounts.memory, amounts.pods}); }

// Each node lists its pods as pairs: an index into `workloads`, and how many of them.
void addNodes(ScalableSnapshot& snapshot, Value& data) {
  Value workloads = Value::list();
  Value nodes = Value::list();
  std::map<std::pair<const Object*, Amounts>, std::size_t> numbers;
  for (std::size_t nodeGroup = 0; nodeGroup < snapshot.nodeGroups().size(); ++nodeGroup) {
    for (const NodeIndex index : snapshot.nodesOf(nodeGroup)) {
      const NodeInfo& node = snapshot.cluster[index].state;
      std::map<std::size_t, std::int64_t> counts;
      for (const PodInfo* pod : node.pods()) {
        const Object& object = snapshot.cluster.facts().topControllerOf(*pod->workload->object);
        const auto [entry, isNew] = numbers.try_emplace({&object, pod->requirements->amounts}, numbers.size());
        if (isNew)
          workloads.append(Value::map({{"kind", object.kind},
                                       {"namespace", object.inNamespace},
                                       {"name", object.name},
                                       {"each", amountsOf(pod->requirements->amounts)},
                                       {"daemon", pod->workload->isDaemon()},
                                       {"takesNode", pod->requirements->takesNode}}));
        ++counts[entry->second];
      }
      Value pods = Value::list();
      for (const auto& [number, count] : counts) pods.append(Value::list({number, count}));
      const Resources size = allocatableOf(node);
      nodes.append(Value::map({{"name", snapshot.cluster[index].name},
                               {"pool", nodeGroup},
                               {"zone", snapshot.zoneOf(index)},
                               {"size", amountsOf({amountOf(size, kCpu).milli(), amountOf(size, kMemory).units(),
                                                   amountOf(size, kPods).units()})},
                               {"pods", std::move(pods)}}));
    }
  }
  data.set("workloads", std::move(workloads));
  data.set("layout", std::move(nodes));
}

}  // namespace

void writePlanHtml(const PlanReport& report, const Terminal& out) {
  Value data = planValue(report);
  addNodes(report.plan.packing.snapshot(), data);
  writePage("plan", [&](const std::function<void(std::string_view)>& write) { write(toJson(data)); }, out);
}

}  // namespace podberth
