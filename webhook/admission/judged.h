#pragma once

#include <optional>
#include <set>
#include "rules/engine/apply_fixes.h"
#include "rules/engine/identity.h"
#include "webhook/admission/decision.h"

namespace podberth {

// The object as /mutate would leave its pods. Empty if that changes nothing.
std::optional<FixedObject> mutated(const Value& object, const Hearing& hearing, Waivers& waivers);

// The findings on one version of the reviewed object, with what they point into.
class Judged {
 public:
  // The object must outlive it.
  Judged(const Value& object, const Hearing& hearing);

  const Object& object() const { return *tree_.object; }
  const Findings& findings() const { return findings_; }
  // Values and positions may change without making a violation new.
  bool has(const Finding& other) const;

 private:
  Findings surveyed(Evaluation& evaluation, Findings treeFindings) const;
  void weighLiveNodes(const FactsPtr& facts, Evaluation& evaluation);
  void weighWhatIsUnseen(Evaluation& evaluation);

  const Hearing& hearing_;
  std::optional<FixedObject> mended_;
  ObjectTree tree_;
  Findings findings_;
  mutable std::set<Violation> violations_;  // filled on first use
};

// A finding as one line, since a warning is no more.
std::string textOf(const Finding& finding);

}  // namespace podberth
