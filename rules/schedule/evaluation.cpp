#include "rules/schedule/evaluation.h"

#include "rules/schedule/autopilot.h"

namespace podberth {
namespace {

Replicas replicasUnder(const Object* scalerObject, const Replicas& declared) {
  if (scalerObject == nullptr) return declared;
  const Scaler& scaler = *scalerObject->as<Scaler>();
  const std::int64_t podsEach = scaler.type == Scaler::Type::KedaJob ? declared.most : 1;
  const std::int64_t most = scaler.most.value_or(std::max(scaler.least, declared.most));
  return {asCount(std::min(scaler.least, most) * podsEach), asCount(most * podsEach), scalerObject, !scaler.most};
}

}  // namespace

// A workload that may scale to zero has one pod at the least while there is any to evict.
void PdbCoverage::add(const Resolved& workload) {
  workloads.push_back(workload);
  leastPods = asCount(leastPods + std::max(workload.replicas.least, std::min<std::int64_t>(workload.replicas.most, 1)));
}

Evaluation::Evaluation(FactsPtr facts, const Policy& policy, FleetPtr fleet)
    : facts_(std::move(facts)), policy_(&policy), fleet_(std::move(fleet)) {
  for (const Object* object : facts_->budgets()) {
    budgetIndex_.emplace(object, budgets_.size());
    budgets_.push_back({object, object->as<DisruptionBudget>()});
  }
  for (const Object* object : facts_->objects()) {
    if (!facts_->speaksForItself(*object)) continue;
    for (const Workload& workload : object->workloads) {
      const Resolved& resolved = workloads_.emplace_back(resolve(workload));
      if (workload.site->lifetime == Lifetime::Daemon && !resolved.undecided) daemonSets_.push_back(resolved);
      for (const std::size_t budget : facts_->budgetsFor(workload)) budgets_[budget].add(resolved);
    }
  }
}

Admission Evaluation::admissionOf(const Workload& workload) const {
  Admission admission{
      .declared = workload.declared, .daemon = workload.isDaemon(), .done = workload.object->isStoredPod()};
  if (admission.done) return admission;
  for (const Object* range : facts_->limitRangesFor(*workload.object))
    admission.ranges.push_back(range->as<LimitRange>());
  if (const std::string& name = workload.declared->runtimeClass; !name.empty())
    admission.runtime = facts_->find<RuntimeClass>({}, {"RuntimeClass", name});
  return admission;
}

Resolved Evaluation::resolve(const Workload& workload) {
  const auto [entry, isNew] = effective_.try_emplace(admissionOf(workload));
  if (isNew) {
    entry->second = admitted(entry->first);
    if (policy_->autopilot) applyAutopilot(entry->second, entry->first.daemon, policy_->autopilotBursting);
  }
  const Object& object = *workload.object;
  return {&workload, &entry->second, replicasUnder(facts_->scalerOf(object), workload.declaredReplicas),
          workload.placedLater || facts_->isPlacedByCaller(object)};
}

const PdbCoverage* Evaluation::coverageOf(const Object& object) const {
  const auto found = budgetIndex_.find(&object);
  return found != budgetIndex_.end() ? &budgets_[found->second] : nullptr;
}

std::vector<const PdbCoverage*> Evaluation::budgetsFor(const Workload& workload) const {
  std::vector<const PdbCoverage*> found;
  for (const std::size_t budget : facts_->budgetsFor(workload)) found.push_back(&budgets_[budget]);
  return found;
}

Cluster& Evaluation::cluster() {
  if (cluster_) return *cluster_;
  Cluster& made = cluster_.emplace(*facts_);
  for (const Pool* node : fleet_->nodes()) made.addRealNode(node->shapes.front());
  for (const Workload* pod : facts_->pods()) {
    if (const NodeIndex node = made.find(pod->node()); node != kNoNode) made.move(made.enrol(tenantFor(*pod)), node);
  }
  return made;
}

Pools* Evaluation::pools() {
  if (!pools_ && fleet_->isKnown()) pools_.emplace(fleet_->distinctPools(), daemonSets_, *facts_, demands_);
  return pools_ ? &*pools_ : nullptr;
}

}  // namespace podberth
