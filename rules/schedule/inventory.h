#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "rules/model/object.h"

namespace podberth {

// A PodDisruptionBudget, with the workloads that it selects.
struct PdbCoverage {
  const Object* object = nullptr;
  const DisruptionBudget* budget = nullptr;
  std::vector<const Workload*> workloads;
  std::int64_t leastPods = 0;

  // Adds the workload's pods to `leastPods`.
  void count(const Workload& workload);
  std::int64_t disruptionsAllowed() const { return budget->disruptionsAllowed(leastPods); }
};

// Objects that are deployed together, linked by namespace and by index.
class Inventory {
 public:
  // Resolves every workload. The objects and the policy must outlive it.
  Inventory(std::span<Object* const> objects, const Policy& policy);
  Inventory(const Inventory&) = delete;
  Inventory& operator=(const Inventory&) = delete;
  ~Inventory() = default;

  // Works out the effective pod and the replica range, also for a workload that is not in the inventory.
  void resolve(Workload& workload) const;
  // The pod once Kubernetes' own defaults are in, before a provider rewrites it.
  Pod defaulted(const Workload& workload) const;

  const std::vector<const Object*>& objects() const { return objects_; }
  // Without those of an object whose controller is here too, since the controller speaks for them.
  const std::vector<const Workload*>& workloads() const { return workloads_; }
  std::vector<const Workload*> daemonSets() const;
  bool speaksForItself(const Object& object) const;

  const Object* find(std::string_view inNamespace, const Target& target) const;
  const std::vector<PdbCoverage>& budgets() const { return budgets_; }
  // Null unless the object is a PodDisruptionBudget.
  const PdbCoverage* coverageOf(const Object& object) const;
  std::vector<const PdbCoverage*> budgetsFor(const Workload& workload) const;
  // A class that is not in the input is taken to rank just above none.
  std::int64_t priorityOf(const Pod& pod) const;
  const Object* verticalScalerOf(const Object& object) const;
  std::span<const Object* const> limitRangesFor(const Object& object) const;

 private:
  void index(const Object& object);
  void indexBudget(const Object& object, const DisruptionBudget& budget);

  template <class Item>
  using Index = std::unordered_map<std::string, Item>;

  const Policy* policy_;
  std::vector<const Object*> objects_;
  std::vector<const Workload*> workloads_;
  std::vector<PdbCoverage> budgets_;
  std::unordered_map<const Object*, std::size_t> budgetIndex_;
  Index<const Object*> controllers_;
  Index<const Object*> scalers_;
  Index<const Object*> verticalScalers_;
  Index<const RuntimeClass*> runtimeClasses_;
  Index<std::int64_t> priorities_;
  std::unordered_set<std::string> placedByCallers_;
  Index<std::vector<const Object*>> limitRanges_;
  Index<std::vector<std::size_t>> budgetsByLabel_;
  mutable Index<std::pair<PodPtr, PodPtr>> resolved_;  // declared and effective
};

}  // namespace podberth
