#include "webhook/admission/guards.h"

#include <fmt/format.h>
#include "rules/checks/catalog.h"
#include "webhook/admission/judged.h"

namespace podberth {
namespace {

// Honours the policy's rule settings and waivers, and never denies.
class Warnings {
 public:
  Warnings(const Hearing& hearing, const Object& object) : hearing_(hearing), object_(object) {}

  void add(const Rule& rule, std::string statement, std::string advice) {
    Findings findings;
    add(Reporter(hearing_.grounds.policy, rule, findings)
            .report(object_, {}, std::move(statement))
            .advise(std::move(advice)));
  }
  void add(const Finding& finding) {
    if (finding.severity != Severity::Off && !Waivers(hearing_.grounds.policy, hearing_.today).covers(finding))
      remarks.push_back({finding.rule->id, std::min(finding.severity, Severity::Warning), textOf(finding)});
  }

  std::vector<Remark> remarks;

 private:
  const Hearing& hearing_;
  const Object& object_;
};

std::vector<Taint> lastingTaintsOf(const NodeShape& node, const Policy& policy) {
  std::vector<Taint> taints = node.taints;
  std::erase_if(taints, [&](const Taint& taint) {
    const auto namesIt = [&](const Pattern& key) { return key.matches(taint.key); };
    return !taint.repels() || taint.isTransient() || std::ranges::any_of(policy.startupTaints, namesIt);
  });
  return taints;
}

// The taints on it that no class which owns it tolerates.
std::vector<Taint> strangeTaintsOf(const NodeShape& node, const Policy& policy) {
  std::vector<Taint> taints = lastingTaintsOf(node, policy);
  for (const WorkloadClass& one : policy.classes) {
    if (one.ownsNode(node.labels))
      std::erase_if(taints, [&](const Taint& taint) { return contains(one.taints, taint); });
  }
  return taints;
}

// The class's pods are taken to cope with whatever `usual`, one of its nodes, has.
bool servesClass(const NodeShape& node, const WorkloadClass& one, const NodeShape& usual, const Policy& policy) {
  const std::vector<Taint> known = strangeTaintsOf(usual, policy);
  return one.ownsNode(node.labels) && (!policy.isSystemNode(node.labels) || policy.isSystemNode(usual.labels)) &&
         std::ranges::all_of(strangeTaintsOf(node, policy), [&](const Taint& taint) { return contains(known, taint); });
}

bool isLastOf(const WorkloadClass& one, const Pool& node, const NodeGroups& groups, const Policy& policy) {
  return std::ranges::none_of(groups, [&](const auto& group) {
    const NodeShape& shape = group->shapes.front();
    const auto serves = [&](const WorkloadClass* own) { return servesClass(shape, *own, node.shapes.front(), policy); };
    return (shape.nodes.size() > 1 || shape.nodes.front().name != node.name) &&
           std::ranges::any_of(policy.ownClasses(one), serves);
  });
}

void warnOfLostClasses(const Pool& old, const Pool& now, const Hearing& hearing, Warnings& warnings) {
  const Policy& policy = hearing.grounds.policy;
  const NodeShape& node = now.shapes.front();
  for (const WorkloadClass& one : policy.classes) {
    if (!one.ownsNode(old.shapes.front().labels) || servesClass(node, one, old.shapes.front(), policy)) continue;
    if (warnings.remarks.empty() && one.ownsNode(node.labels) && !strangeTaintsOf(node, policy).empty()) {
      warnings.add(kPoolClassMismatch,
                   fmt::format("is labelled for class {}, whose pods do not tolerate {}, so they are kept off it",
                               one.name, describe(strangeTaintsOf(node, policy))),
                   "use `kubectl cordon` to close a node for a while");
    } else if (warnings.remarks.empty() && !strangeTaintsOf(node, policy).empty()) {
      warnings.add(kPoolClassMismatch,
                   fmt::format("loses the label of class {} and keeps {}, so no class is drawn to it", one.name,
                               describe(strangeTaintsOf(node, policy))),
                   "give it the label and the taint of one class");
    }
    if (hearing.surroundings.nodes && isLastOf(one, old, *hearing.surroundings.nodes, policy))
      warnings.add(
          kClassHasNoPool,
          fmt::format("was the last node of class {}, whose new pods now run on other nodes or stay Pending", one.name),
          "add a node for the class first, unless its pool grows by itself");
  }
}

}  // namespace

std::vector<Remark> guardNode(const Hearing& hearing) {
  const Review& review = hearing.review;
  const Policy& policy = hearing.grounds.policy;
  const Judged now(review.object, hearing);
  const Judged before(review.oldObject, hearing);
  Warnings warnings(hearing, now.object());
  for (const Finding& finding : now.findings()) {
    if (std::ranges::find(before.findings(), finding.statement, &Finding::statement) == before.findings().end())
      warnings.add(finding);
  }
  const Pool* node = now.object().as<Pool>();
  const Pool* old = before.object().as<Pool>();
  if (node == nullptr || old == nullptr) return std::move(warnings.remarks);

  const std::vector<Taint> had = lastingTaintsOf(old->shapes.front(), policy);
  if (warnings.remarks.empty() && !had.empty() && lastingTaintsOf(node->shapes.front(), policy).empty() &&
      (strangeTaintsOf(old->shapes.front(), policy).size() < had.size() ||
       std::ranges::none_of(policy.classes,
                            [&](const WorkloadClass& one) { return one.ownsNode(node->shapes.front().labels); })))
    warnings.add(kPoolClassMismatch, fmt::format("loses its last taint, {}, so any pod can land on it", describe(had)),
                 "put it back, unless the node is to be shared");
  warnOfLostClasses(*old, *node, hearing, warnings);
  return std::move(warnings.remarks);
}

std::vector<Remark> guardBudget(const Hearing& hearing) {
  const auto blocks = [](const Judged& judged) {
    const auto* budget = judged.object().as<DisruptionBudget>();
    return budget != nullptr && budget->selector && neverAllowsEviction(*budget);
  };
  const Judged now(hearing.review.object, hearing);
  Warnings warnings(hearing, now.object());
  if (blocks(now) && !(hearing.review.oldObject.isMap() && blocks(Judged(hearing.review.oldObject, hearing))))
    warnings.add(kPdbBlocksDrain,
                 "can never allow an eviction, so node drains and upgrades wait until its pods end by themselves",
                 "set maxUnavailable: 1, unless that is meant");
  return std::move(warnings.remarks);
}

}  // namespace podberth
