#include <cmath>

#include "lint/plan/reports.h"

namespace podberth {
namespace {

Value costValue(const std::optional<Quantity>& cost) {
  return cost ? Value::number(std::round(cost->approximately() * 100) / 100) : Value();
}

Value named(const EffectiveWorkload& workload) {
  const Object& object = *workload->object;
  return Value::map({{"kind", object.kind}, {"namespace", object.inNamespace}, {"name", object.name}});
}

Value poolUsageValue(const PoolUsage& usage, const Policy& policy) {
  const Pool& pool = *usage.nodeGroup->pool;
  const bool countsAddresses = policy.addresses || pool.shapes.front().provider != Provider::None;
  const char* size = usage.isEstimated ? "estimated" : "exact";
  return Value::map({{"name", pool.name},
                     {"nodes", usage.nodes.size()},
                     {"nodesNeeded", usage.nodesWanted},
                     {"minNodes", pool.minNodes.value_or(0)},
                     {"maxNodes", pool.maxNodes},
                     {"pods", usage.pods},
                     {"requested", toValue(usage.requested)},
                     {"allocatable", toValue(usage.allocatable)},
                     {"size", usage.isSizeKnown ? size : "unknown"},
                     {"limitedBy", usage.limitedBy.empty() ? Value() : Value(usage.limitedBy)},
                     {"addresses", countsAddresses ? Value(usage.addresses) : Value()},
                     {"monthlyCost", costValue(usage.monthlyCost)}});
}

Value pendingValue(const Pending& pending) {
  Value value = named(pending.workload);
  value.set("pods", pending.pods);
  value.set("proven", pending.isProven());
  Value& reasons = value.set("reasons", Value::list());
  if (pending.proof) reasons.append(pending.proof->text);
  for (const std::string& reason : pending.reasons) reasons.append(reason);
  return value;
}

Value drillValue(const Drill& drill) {
  Value stranded = Value::list();
  for (const auto& [workload, pods] : drill.stranded) stranded.append(workload->object->title());
  return Value::map({{"drill", nameOf(drill.kind)},
                     {"target", drill.target},
                     {"survives", drill.survives},
                     {"needsScaleUp", drill.needsScaleUp},
                     {"stranded", std::move(stranded)},
                     {"detail", drill.why.empty() ? drill.detail : drill.detail + "; " + drill.why}});
}

Value headroomValue(const Headroom& headroom) {
  Value value = named(headroom.workload);
  value.set("more", headroom.inAll);
  value.set("withoutScaleUp", headroom.atOnce);
  value.set("reasons", Value::listOf(headroom.reasons));
  return value;
}

}  // namespace

Value planValue(const PlanReport& report) {
  const Plan& plan = report.plan;
  Value value = Value::map({{"nodes", plan.nodes},
                            {"lowerBound", plan.lowerBound},
                            {"pods", plan.pods},
                            {"notJudged", report.notJudged},
                            {"monthlyCost", costValue(plan.monthlyCost())}});
  const auto& available = report.policy.addresses;
  value.set("addresses", available ? Value::map({{"used", plan.addresses()}, {"available", *available}}) : Value());
  Value& pools = value.set("pools", Value::list());
  for (const PoolUsage& pool : plan.pools) pools.append(poolUsageValue(pool, report.policy));
  Value& pending = value.set("pending", Value::list());
  for (const Pending& one : plan.pending) pending.append(pendingValue(one));
  Value& drills = value.set("drills", Value::list());
  for (const Drill& drill : plan.drills) drills.append(drillValue(drill));
  Value& notes = value.set("notes", Value::list());
  for (const Caveat& caveat : plan.caveats)
    notes.append(Value::map({{"kind", caveat.kind}, {"detail", caveat.text}, {"names", Value::listOf(caveat.names)}}));
  if (plan.headroom) value.set("howMany", headroomValue(*plan.headroom));
  return value;
}

}  // namespace podberth
