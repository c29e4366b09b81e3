#pragma once

#include <optional>
#include <set>
#include "rules/engine/apply_fixes.h"
#include "rules/engine/identity.h"
#include "webhook/admission/decision.h"

namespace podberth {

// The object as /mutate would leave its pods. Empty if no fix applies.
std::optional<FixedObject> mutated(const Value& object, const AdmissionContext& context, Waivers& waivers);

// The findings on one version of the reviewed object, and the tree that they point into.
class AdmissionFindings {
 public:
  // The object must outlive it.
  AdmissionFindings(const Value& object, const AdmissionContext& context);

  const Object& object() const { return *tree_.object; }
  const Findings& findings() const { return findings_; }
  // Whether it has the same violation, though perhaps with another value or position.
  bool has(const Finding& other) const;

 private:
  Findings runRules(Evaluation& evaluation, Findings treeFindings) const;
  void recheckOnLiveNodes(const FactsPtr& facts, Evaluation& evaluation);
  void qualifyForUnknownKinds(Evaluation& evaluation);

  const AdmissionContext& context_;
  std::optional<FixedObject> mended_;
  ObjectTree tree_;
  Findings findings_;
  mutable std::set<Violation> violations_;  // filled on first use
};

// A finding as one line, since an admission warning cannot have several.
std::string textOf(const Finding& finding);

}  // namespace podberth
