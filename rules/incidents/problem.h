#pragma once

#include <functional>
#include <optional>

#include "rules/evaluation/evaluation.h"
#include "rules/incidents/history.h"

namespace podberth::incidents {

// One cause, for one top controller, scaler or Node.
struct Problem {
  std::string_view problem;  // died, not-created, drain-blocked or not-scaling
  std::string_view cause;
  ObjectKey subject;
  Time at = 0;
  std::string headline;  // continues the subject's title: "lost 2 pods"
  std::string detail;
  Strings evidence;
  Strings remedies;
  Strings pods;
  bool isStuck = false;  // now, and on proof
};
using Problems = std::vector<Problem>;

// What is asked, and of which cluster.
struct Inquest {
  const History& history;
  Evaluation& evaluation;
  std::string inNamespace;                          // empty for all
  std::function<bool(std::string_view)> picksName;  // unset for all

  bool picks(std::string_view name) const { return !picksName || picksName(name); }
  bool covers(std::string_view home) const { return inNamespace.empty() || home == inNamespace; }
  // Whether it picks any of an object's lineage.
  bool asksAbout(const std::vector<ObjectKey>& lineage) const {
    return covers(lineage.front().inNamespace) &&
           std::ranges::any_of(lineage, [this](const ObjectKey& one) { return picks(one.name); });
  }
  const Object* objectOf(const ObjectKey& key) const {
    return evaluation.facts().find(key.inNamespace, {key.kind, key.name});
  }
  // The pod template of the first of them that has one in the input.
  std::optional<EffectiveWorkload> templateOf(const std::vector<ObjectKey>& lineage) const;
  // Why no Event tells more: they cannot be seen, or have expired.
  std::string whyNoEvent() const;
};

void findDeaths(const Inquest& inquest, Problems& problems);
void findMissingPods(const Inquest& inquest, Problems& problems);
void findIdleScalers(const Inquest& inquest, Problems& problems);

}  // namespace podberth::incidents
