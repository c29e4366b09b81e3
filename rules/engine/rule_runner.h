#pragma once

#include <span>
#include <unordered_set>

#include "rules/engine/rule.h"

namespace podberth {

// The rules that need an object's tree. Safe to call from several threads.
void checkTree(const ObjectTree& tree, const Policy& policy, Catalog catalog, Findings& findings);

// Runs a catalog over one environment after another, and gathers what it finds.
class RuleRunner {
 public:
  // `treeFindings` are those of checkTree, on the objects of any environment.
  RuleRunner(const Policy& policy, Catalog catalog, Findings treeFindings);

  // Judges the evaluation's objects, one by one and together.
  void checkObjects(Evaluation& evaluation);
  // Judges its pools, which are no fault of any object.
  void checkFleet(Evaluation& evaluation);
  // Leaves out the faults of an object whose controller is in the input, and those short of their rule's quorum.
  Findings takeFindings();
  // For after the waivers.
  void checkRun(const RunRecord& record, Findings& findings) const;

  bool ran(const Rule& rule) const { return rule.runsUnder(*policy_, hadPools_); }
  bool isControlled(const Object& object) const { return controlled_.contains(&object); }
  bool isUndecided(const Object& object) const { return undecided_.contains(&object); }

 private:
  struct Check {
    const Rule* rule;
    Context context;
  };
  std::vector<Check> checksFor(Evaluation& evaluation);
  void checkObject(const Object& object, std::span<const EffectiveWorkload> workloads, Check& check);

  const Policy* policy_;
  Catalog catalog_;
  Findings treeFindings_;
  Findings findings_;
  bool hadPools_ = false;
  std::unordered_set<const Object*> controlled_;
  std::unordered_set<const Object*> undecided_;
  std::unordered_map<const Object*, std::size_t> environmentsOf_;
};

}  // namespace podberth
