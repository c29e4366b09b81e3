#include "rules/engine/rule_runner.h"

namespace podberth {
namespace {

// Only applyFixes needs the edits themselves, and a large run has no room for them.
void dropEdits(Findings& findings, std::size_t first, const Policy& policy) {
  for (std::size_t i = first; i < findings.size(); ++i) {
    Finding& finding = findings[i];
    finding.edits = Edits();
    if (finding.fix && finding.rule->fixSetting(policy) == FixSetting::Off) finding.fix.reset();
  }
}

}  // namespace

void checkTree(const ObjectTree& tree, const Policy& policy, Catalog catalog, Findings& findings) {
  const std::size_t first = findings.size();
  for (const Rule* rule : catalog) {
    if (rule->onTree == nullptr || rule->severityUnder(policy) == Severity::Off) continue;
    if (tree.object->isPartialPod() && !rule->judgesPartialPods) continue;
    Reporter reporter(policy, *rule, findings);
    rule->onTree(tree, reporter);
  }
  dropEdits(findings, first, policy);
}

RuleRunner::RuleRunner(const Policy& policy, Catalog catalog, Findings treeFindings)
    : policy_(&policy), catalog_(catalog), treeFindings_(std::move(treeFindings)) {}

std::vector<RuleRunner::Check> RuleRunner::checksFor(Evaluation& evaluation) {
  const bool poolsKnown = evaluation.fleet().isKnown();
  hadPools_ = hadPools_ || poolsKnown;
  std::vector<Check> checks;
  checks.reserve(catalog_.size());
  for (const Rule* rule : catalog_) {
    if (rule->runsUnder(*policy_, poolsKnown))
      checks.push_back({rule, Context(evaluation, *rule, findings_, Context::Purpose::Report)});
  }
  return checks;
}

void RuleRunner::checkObject(const Object& object, std::span<const EffectiveWorkload> workloads, Check& check) {
  const Rule& rule = *check.rule;
  if (object.isPartialPod() && !rule.judgesPartialPods) return;
  for (const EffectiveWorkload& workload : workloads) {
    if (rule.onWorkload != nullptr && !workload.undecided) rule.onWorkload(workload, check.context);
  }
  if (rule.onObject != nullptr) rule.onObject(object, check.context);
  if (const Pool* node = rule.onPool != nullptr ? object.as<Pool>() : nullptr) {
    const std::size_t first = findings_.size();
    rule.onPool(*node, check.context);
    for (std::size_t i = first; i < findings_.size(); ++i) findings_[i].object = &object;
  }
}

void RuleRunner::checkObjects(Evaluation& evaluation) {
  std::vector<Check> checks = checksFor(evaluation);
  // The evaluation lists workloads in the order of their objects.
  std::span<const EffectiveWorkload> rest = evaluation.workloads();
  for (const Object* object : evaluation.facts().objects()) {
    if (object->related) ++environmentsOf_[object];
    if (!object->workloads.empty() && (rest.empty() || rest.front()->object != object)) {
      controlled_.insert(object);
      continue;
    }
    const std::span<const EffectiveWorkload> own = rest.first(object->workloads.size());
    rest = rest.subspan(own.size());
    if (std::ranges::any_of(own, &EffectiveWorkload::undecided)) undecided_.insert(object);
    const std::size_t first = findings_.size();
    for (Check& check : checks) checkObject(*object, own, check);
    dropEdits(findings_, first, *policy_);
  }
  for (Check& check : checks) {
    if (check.rule->onEnvironment != nullptr) check.rule->onEnvironment(check.context);
  }
}

void RuleRunner::checkFleet(Evaluation& evaluation) {
  const Fleet& fleet = evaluation.fleet();
  if (!fleet.isKnown()) return;
  for (auto& [rule, context] : checksFor(evaluation)) {
    if (rule->onFleet != nullptr) rule->onFleet(context);
    if (rule->onPool == nullptr) continue;
    for (const Pool& node : fleet.listedNodes()) rule->onPool(node, context);
    for (const Pool& pool : fleet.pools()) {
      if (!pool.isObserved()) rule->onPool(pool, context);
    }
  }
}

Findings RuleRunner::takeFindings() {
  std::map<std::pair<const Rule*, const Object*>, std::size_t> votes;
  const auto needsAll = [](const Finding& one) { return one.rule->quorum == Rule::Quorum::EveryEnvironment; };
  for (const Finding& finding : findings_) {
    if (needsAll(finding)) ++votes[{finding.rule, finding.object}];
  }
  std::erase_if(findings_, [&](const Finding& one) {
    if (one.object != nullptr && one.object->isPartialPod()) return !one.rule->judgesPartialPods;
    return needsAll(one) && votes[{one.rule, one.object}] < environmentsOf_[one.object];
  });
  std::erase_if(treeFindings_, [this](const Finding& one) { return controlled_.contains(one.object); });
  findings_.insert(findings_.begin(), std::move_iterator(treeFindings_.begin()),
                   std::move_iterator(treeFindings_.end()));
  treeFindings_.clear();
  return std::exchange(findings_, {});
}

void RuleRunner::checkRun(const RunRecord& record, Findings& findings) const {
  for (const Rule* rule : catalog_) {
    if (rule->onRun == nullptr || !ran(*rule)) continue;
    Reporter reporter(*policy_, *rule, findings);
    rule->onRun(record, catalog_, reporter);
  }
}

}  // namespace podberth
