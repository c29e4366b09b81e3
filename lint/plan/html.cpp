#include <unordered_map>

#include "lint/page/page.h"
#include "lint/plan/reports.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

Value amountsOf(const Amounts& amounts) { return Value::list({amounts.cpu, amounts.memory, amounts.pods}); }

// Each node lists its pods as pairs: an index into `workloads`, and how many of them.
void addNodes(Layout& layout, Value& data) {
  Value workloads = Value::list();
  Value nodes = Value::list();
  std::map<std::pair<const Object*, Amounts>, std::size_t> numbers;
  for (std::size_t supply = 0; supply < layout.supplies().size(); ++supply) {
    for (const NodeIndex index : layout.nodesOf(supply)) {
      const NodeState& node = layout.cluster[index].state;
      std::map<std::size_t, std::int64_t> counts;
      for (const Tenant* pod : node.pods()) {
        const Object& object = layout.cluster.facts().spokesmanOf(*pod->workload->object);
        const auto [entry, isNew] = numbers.try_emplace({&object, pod->demand->amounts}, numbers.size());
        if (isNew)
          workloads.append(Value::map({{"kind", object.kind},
                                       {"namespace", object.inNamespace},
                                       {"name", object.name},
                                       {"each", amountsOf(pod->demand->amounts)},
                                       {"daemon", pod->workload->isDaemon()},
                                       {"takesNode", pod->demand->takesNode}}));
        ++counts[entry->second];
      }
      Value pods = Value::list();
      for (const auto& [number, count] : counts) pods.append(Value::list({number, count}));
      const Resources size = allocatableOf(node);
      nodes.append(Value::map({{"name", layout.cluster[index].name},
                               {"pool", supply},
                               {"zone", layout.zoneOf(index)},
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
  addNodes(report.plan.packing.layout(), data);
  writePage("plan", [&](const std::function<void(std::string_view)>& write) { write(toJson(data)); }, out);
}

}  // namespace podberth
