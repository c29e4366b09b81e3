#include "rules/engine/survey.h"

#include <unordered_map>

namespace podberth {
namespace {

std::vector<Pool> poolsFromNodes(std::span<Object* const> objects) {
  std::vector<const Pool*> nodes;
  for (const Object* object : objects) {
    // A Node written by hand is a label patch, not a census of the cluster.
    const Pool* node = object->as<Pool>();
    if (node != nullptr && node->shapes.front().sizeKind == NodeShape::Size::Complete) nodes.push_back(node);
  }
  return groupNodes(nodes);
}

// Only mending needs the edits themselves, and a large run has no room for them.
void finish(const Rule& rule, const Policy& policy, std::size_t first, Findings& findings) {
  for (std::size_t i = first; i < findings.size(); ++i) {
    findings[i].edits = Edits();
    if (rule.fixSetting(policy) == false) findings[i].fix.reset();
  }
  if (findings.size() > first && findings.back().hidden) findings.pop_back();
}

bool explains(const Finding& cause, const Finding& effect) {
  if (cause.rule == effect.rule) return false;
  if (cause.rule->id == effect.causedBy) return cause.workload == effect.workload;
  if (!cause.rule->masks || cause.severity != Severity::Error || effect.workload == nullptr) return false;
  if (effect.rule->needsPools) return effect.workload->pod->specPath.covers(cause.path);
  return effect.path.covers(cause.path);
}

}  // namespace

void checkTree(const ObjectTree& tree, const Policy& policy, Catalog catalog, Findings& findings) {
  for (const Rule* rule : catalog) {
    if (rule->onTree == nullptr || rule->severityUnder(policy) == Severity::Off) continue;
    const std::size_t first = findings.size();
    Reporter reporter(policy, *rule, findings);
    rule->onTree(tree, reporter);
    finish(*rule, policy, first, findings);
  }
}

Survey::Survey(std::span<Object* const> objects, const Policy& policy, View view)
    : policy_(&policy), view_(view), inventory_(objects, policy) {
  if (!policy.poolsGiven && view == View::Files) fromNodes_ = poolsFromNodes(objects);
  if (!policy.poolsGiven && fromNodes_.empty()) return;
  for (const Pool& pool : fromNodes_) nodePoolNames_.push_back(pool.name);
  std::erase_if(fromNodes_, [&](const Pool& pool) { return contains(policy.withoutPools, pool.name); });
  const bool foldable = std::ranges::any_of(pools(), &Pool::isObserved);
  if (foldable) folded_ = foldAlike(pools());
  cluster_.emplace(foldable ? folded_ : pools(), inventory_.daemonSets());
}

Context Survey::contextFor(const Rule& rule, Findings& findings) const {
  return {Reporter(*policy_, rule, findings), inventory_, cluster_ ? &*cluster_ : nullptr};
}

bool Survey::canRun(const Rule& rule) const {
  return rule.severityUnder(*policy_) != Severity::Off && (!rule.needsPools || hasPools());
}

void Survey::requireRemovedPools() const {
  for (const std::string& name : policy_->withoutPools)
    requirePool({nodePoolNames_.begin(), nodePoolNames_.end()}, name);
}

void Survey::checkObject(const Rule& rule, const Object& object, Context& context, Findings& findings) const {
  if (rule.onWorkload != nullptr) {
    for (const Workload& workload : object.workloads) {
      const std::size_t first = findings.size();
      if (!workload.undecided) rule.onWorkload(workload, context);
      finish(rule, *policy_, first, findings);
    }
  }
  if (rule.onObject != nullptr) rule.onObject(object, context);
  if (const Pool* node = rule.onPool != nullptr ? object.as<Pool>() : nullptr) {
    const std::size_t first = findings.size();
    rule.onPool(*node, context);
    for (std::size_t i = first; i < findings.size(); ++i) findings[i].object = &object;
  }
}

void Survey::check(Catalog catalog, std::span<Object* const> subjects, Findings& findings) const {
  std::vector<const Object*> judged(subjects.begin(), subjects.end());
  std::erase_if(judged, [this](const Object* object) { return !inventory_.speaksForItself(*object); });
  for (const Rule* rule : catalog) {
    if (!canRun(*rule)) continue;
    Context context = contextFor(*rule, findings);
    for (const Object* object : judged) checkObject(*rule, *object, context, findings);
    if (rule->onInventory != nullptr) rule->onInventory(context);
    if (view_ == View::Admission) continue;
    if (rule->onCluster != nullptr) rule->onCluster(context);
    if (rule->onPool == nullptr) continue;
    for (const Pool& node : policy_->nodes) rule->onPool(node, context);
    for (const Pool& pool : policy_->pools) {
      if (!pool.isObserved()) rule->onPool(pool, context);
    }
  }
}

void dropConsequences(Findings& findings) {
  std::unordered_map<const Object*, std::vector<Finding*>> byObject;
  for (Finding& finding : findings) {
    if (finding.object != nullptr) byObject[finding.object].push_back(&finding);
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): no group affects another.
  for (auto& [object, group] : byObject) {
    StringViews causing;
    for (const Finding* finding : group) addUnique(causing, finding->causedBy);
    std::vector<const Finding*> causes(group.begin(), group.end());
    std::erase_if(causes, [&](const Finding* one) { return !one->rule->masks && !contains(causing, one->rule->id); });
    // Several pods of one object can inherit the same faulty field.
    const auto identity = [](const Finding* one) {
      return std::tie(one->rule->id, one->path.pointer(), one->statement);
    };
    std::ranges::stable_sort(group, {}, identity);
    for (std::size_t i = 0; i < group.size(); ++i) {
      Finding& finding = *group[i];
      finding.hidden = (i > 0 && identity(group[i - 1]) == identity(&finding)) ||
                       std::ranges::any_of(causes, [&](const Finding* cause) { return explains(*cause, finding); });
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.hidden; });
}

}  // namespace podberth
