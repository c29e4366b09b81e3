#include "rules/schedule/inventory.h"

#include <fmt/format.h>

#include "rules/schedule/autopilot.h"
#include "rules/schedule/defaults.h"

namespace podberth {
namespace {

std::string indexKey(std::string_view inNamespace, std::string_view first = {}, std::string_view second = {}) {
  return std::string(inNamespace).append("\n").append(first).append("\n").append(second);
}

std::string indexKey(const Object& object) { return indexKey(object.effectiveNamespace(), object.kind, object.name); }

template <class Item>
const Item* lookUp(const std::unordered_map<std::string, Item>& index, const std::string& key) {
  const auto found = index.find(key);
  return found != index.end() ? &found->second : nullptr;
}

}  // namespace

// A workload that may scale to zero has one pod at the least while there is any to evict.
void PdbCoverage::count(const Workload& workload) {
  const Replicas& replicas = workload.replicas;
  leastPods = asCount(leastPods + std::max(replicas.least, std::min<std::int64_t>(replicas.most, 1)));
}

Inventory::Inventory(std::span<Object* const> objects, const Policy& policy)
    : policy_(&policy), objects_(objects.begin(), objects.end()) {
  for (const Object* object : objects) index(*object);
  for (Object* object : objects) {
    if (!speaksForItself(*object)) continue;
    for (Workload& workload : object->workloads) {
      resolve(workload);
      workloads_.push_back(&workload);
      for (const PdbCoverage* found : budgetsFor(workload)) {
        PdbCoverage& cover = budgets_[budgetIndex_.at(found->object)];
        cover.workloads.push_back(&workload);
        cover.count(workload);
      }
    }
  }
}

void Inventory::index(const Object& object) {
  const std::string_view inNamespace = object.effectiveNamespace();
  if (!object.workloads.empty() && object.kind != "Pod") controllers_.emplace(indexKey(object), &object);
  if (const Target& called = object.calledTemplate; !called.name.empty())
    placedByCallers_.insert(
        indexKey(called.kind.starts_with("Cluster") ? "default" : inNamespace, called.kind, called.name));
  if (const auto* scaler = object.as<Scaler>()) {
    const Object*& known = scalers_[indexKey(inNamespace, scaler->target.kind, scaler->target.name)];
    // KEDA makes an HPA of its own, which says less than the ScaledObject.
    if (known == nullptr || known->kind == "HorizontalPodAutoscaler") known = &object;
  } else if (const auto* vertical = object.as<VerticalScaler>()) {
    verticalScalers_.emplace(indexKey(inNamespace, vertical->target.kind, vertical->target.name), &object);
  } else if (const auto* runtime = object.as<RuntimeClass>()) {
    runtimeClasses_.emplace(object.name, runtime);
  } else if (const auto* priority = object.as<PriorityClass>()) {
    priorities_[object.name] = priority->value;
    if (priority->isDefault) priorities_[""] = priority->value;
  } else if (const auto* budget = object.as<DisruptionBudget>()) {
    indexBudget(object, *budget);
  } else if (object.as<LimitRange>() != nullptr) {
    limitRanges_[std::string(inNamespace)].push_back(&object);
  }
}

// Files it under the rarest label that its pods must have, or under its namespace if there is none.
void Inventory::indexBudget(const Object& object, const DisruptionBudget& budget) {
  budgetIndex_.emplace(&object, budgets_.size());
  budgets_.push_back({&object, &budget});
  if (!budget.selector) return;
  Strings keys{indexKey(object.effectiveNamespace())};
  std::optional<std::size_t> fewest;
  for (const Requirement& requirement : budget.selector->requirements) {
    if (requirement.op != Operator::In) continue;
    Strings candidates;
    std::size_t crowd = 0;
    for (const std::string& value : requirement.values) {
      addUnique(candidates, indexKey(object.effectiveNamespace(), requirement.key, value));
      if (const auto* others = lookUp(budgetsByLabel_, candidates.back())) crowd += others->size();
    }
    if (!fewest || crowd < *fewest) {
      fewest = crowd;
      keys = std::move(candidates);
    }
  }
  for (const std::string& key : keys) budgetsByLabel_[key].push_back(budgets_.size() - 1);
}

const PdbCoverage* Inventory::coverageOf(const Object& object) const {
  const auto found = budgetIndex_.find(&object);
  return found != budgetIndex_.end() ? &budgets_[found->second] : nullptr;
}

std::vector<const PdbCoverage*> Inventory::budgetsFor(const Workload& workload) const {
  std::vector<const PdbCoverage*> found;
  if (budgets_.empty()) return found;
  const auto consider = [&](const std::string& key) {
    const auto* candidates = lookUp(budgetsByLabel_, key);
    if (candidates == nullptr) return;
    for (const std::size_t candidate : *candidates) {
      const auto& selector = budgets_[candidate].budget->selector;
      if (selector && selector->matches(workload.labels)) addUnique(found, &budgets_[candidate]);
    }
  };
  const std::string_view inNamespace = workload.object->effectiveNamespace();
  consider(indexKey(inNamespace));
  for (const auto& [key, value] : workload.labels) consider(indexKey(inNamespace, key, value));
  std::ranges::sort(found);
  return found;
}

Pod Inventory::defaulted(const Workload& workload) const {
  Pod pod = *workload.declared;
  if (workload.isDaemon()) addDaemonTolerations(pod);
  defaultRequests(pod);
  addDefaultTolerations(pod);
  // A stored Pod has been through admission already.
  if (workload.object->stored && workload.object->kind == "Pod") {
    pod.runtimeClass.clear();
    return pod;
  }
  for (const Object* range : limitRangesFor(*workload.object)) applyLimitRange(*range->as<LimitRange>(), pod);
  if (const auto* runtime = lookUp(runtimeClasses_, pod.runtimeClass)) applyRuntimeClass(**runtime, pod);
  if (!pod.runtimeClass.empty()) pod.unchecked.push_back("what RuntimeClass " + pod.runtimeClass + " adds");
  return pod;
}

void Inventory::resolve(Workload& workload) const {
  const Object& object = *workload.object;
  const std::string_view ranges = limitRangesFor(object).empty() ? "" : object.effectiveNamespace();
  auto& [declared, effective] = resolved_[fmt::format("{} {} {} {}", static_cast<const void*>(workload.declared.get()),
                                                      static_cast<int>(workload.lifetime), object.stored, ranges)];
  if (!declared) {
    Pod pod = defaulted(workload);
    if (policy_->autopilot) applyAutopilot(pod, workload.isDaemon(), policy_->autopilotBursting);
    declared = workload.declared;
    effective = std::make_shared<const Pod>(std::move(pod));
  }
  workload.pod = effective;
  if (!placedByCallers_.empty() && placedByCallers_.contains(indexKey(object))) workload.undecided = true;

  workload.replicas = workload.declaredReplicas;
  const auto* found = scalers_.empty() ? nullptr : lookUp(scalers_, indexKey(object));
  if (found == nullptr) return;
  const Scaler& scaler = *(*found)->as<Scaler>();
  const std::int64_t podsEach = scaler.type == Scaler::Type::KedaJob ? workload.declaredReplicas.most : 1;
  const std::int64_t most = scaler.most.value_or(std::max(scaler.least, workload.declaredReplicas.most));
  workload.replicas = {asCount(std::min(scaler.least, most) * podsEach), asCount(most * podsEach), *found};
}

std::vector<const Workload*> Inventory::daemonSets() const {
  std::vector<const Workload*> found;
  for (const Workload* workload : workloads_) {
    if (workload->site->lifetime == Lifetime::Daemon && !workload->undecided) found.push_back(workload);
  }
  return found;
}

bool Inventory::speaksForItself(const Object& object) const {
  if (object.owner.kind.empty() || object.workloads.empty()) return true;
  const Object* owner = find(object.effectiveNamespace(), object.owner);
  if (owner != nullptr) return owner == &object;
  // A dump may hold a Deployment and its Pods without the ReplicaSet between them.
  const std::string stem = object.owner.name.substr(0, object.owner.name.rfind('-'));
  return object.owner.kind != "ReplicaSet" || find(object.effectiveNamespace(), {"Deployment", stem}) == nullptr;
}

const Object* Inventory::find(std::string_view inNamespace, const Target& target) const {
  const auto* found =
      controllers_.empty() ? nullptr : lookUp(controllers_, indexKey(inNamespace, target.kind, target.name));
  return found != nullptr ? *found : nullptr;
}

std::int64_t Inventory::priorityOf(const Pod& pod) const {
  constexpr std::int64_t kClusterCritical = 2'000'000'000;
  if (pod.priorityClass == "system-cluster-critical") return kClusterCritical;
  if (pod.priorityClass == "system-node-critical") return kClusterCritical + 1000;
  if (const auto* known = lookUp(priorities_, pod.priorityClass)) return *known;
  return pod.priorityClass.empty() ? 0 : 1;
}

const Object* Inventory::verticalScalerOf(const Object& object) const {
  const auto* found = lookUp(verticalScalers_, indexKey(object));
  return found != nullptr ? *found : nullptr;
}

std::span<const Object* const> Inventory::limitRangesFor(const Object& object) const {
  const auto* found = limitRanges_.empty() ? nullptr : lookUp(limitRanges_, std::string(object.effectiveNamespace()));
  return found != nullptr ? std::span<const Object* const>(*found) : std::span<const Object* const>();
}

}  // namespace podberth
