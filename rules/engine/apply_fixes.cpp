#include "rules/engine/apply_fixes.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_set>

namespace podberth {
namespace {

// Of the list item that the fix removes, or -1 if it does anything else.
std::int64_t removedIndexOf(const Finding& finding) {
  if (finding.edits.size() != 1 || finding.edits.front().op != Edit::Op::Remove || finding.edits.front().path.isRoot())
    return -1;
  return parseInteger(finding.edits.front().path.steps().back()).value_or(-1);
}

class FixApplier {
 public:
  FixApplier(const Value& root, Evaluation& evaluation, Waivers& waivers, const ApplyOptions& options)
      : root_(root), evaluation_(evaluation), waivers_(waivers), options_(options) {
    read();
  }

  // Returns whether the rule changed anything.
  bool apply(const Rule& rule) {
    const FixSetting setting = rule.fixSetting(evaluation_.policy());
    const bool unsafe = options_.unsafe || setting == FixSetting::AlsoUnsafe;
    if (rule.fixes == Rule::Fixes::None || (rule.fixes == Rule::Fixes::Unsafe && !unsafe)) return false;
    if (setting == FixSetting::Off || !rule.runsUnder(evaluation_.policy(), evaluation_.fleet().isKnown()))
      return false;

    bool changed = false;
    std::unordered_set<std::string> touched;
    Findings findings = findingsOf(rule);
    // From the end of each list, so that one removal does not move the next.
    std::ranges::stable_sort(findings, std::greater(), removedIndexOf);
    std::unordered_set<std::string> removed;
    for (const Finding& finding : findings) {
      if (!finding.fix || (finding.fix == Safety::Unsafe && !unsafe) || !reachesPods(finding)) continue;
      // Two fixes to one list would trip over each other's indexes; the second waits for the next round.
      const Edit& edit = finding.edits.front();
      const Path place = edit.op == Edit::Op::Remove ? edit.path.parent() : edit.path;
      if (waivers_.covers(finding, options_.ignores)) continue;
      const bool isFirstThere = touched.insert(place.pointer()).second;
      if (removedIndexOf(finding) >= 0 ? !removed.insert(edit.path.pointer()).second : !isFirstThere) continue;
      if (!fixed) fixed.emplace(FixedObject{root_});
      if (!applyEdits(finding.edits, fixed->object)) continue;
      fixed->rules.push_back(rule.id);
      changed = true;
    }
    if (changed) read();
    return changed;
  }

  std::size_t workloadCount() const { return workloads_.size(); }

  std::optional<FixedObject> fixed;

 private:
  void read() {
    tree_ = readObject(fixed ? fixed->object : root_, evaluation_.policy(), options_.reading);
    workloads_.clear();
    for (const Workload& workload : tree_.object->workloads) workloads_.push_back(evaluation_.resolve(workload));
  }

  Findings findingsOf(const Rule& rule) const {
    Findings findings;
    Context context(evaluation_, rule, findings, Context::Purpose::Fix);
    if (rule.onTree != nullptr) rule.onTree(tree_, context);
    for (const EffectiveWorkload& workload : workloads_) {
      if (rule.onWorkload != nullptr && !workload.undecided) rule.onWorkload(workload, context);
    }
    return findings;
  }

  bool reachesPods(const Finding& finding) const {
    if (!options_.asAdmission) return true;
    return finding.workload != nullptr && finding.workload->classFrom != Workload::ClassFrom::ObjectLabel &&
           finding.workload->path.covers(finding.path);
  }

  const Value& root_;
  Evaluation& evaluation_;
  Waivers& waivers_;
  const ApplyOptions& options_;
  ObjectTree tree_;
  std::vector<EffectiveWorkload> workloads_;
};

}  // namespace

std::optional<FixedObject> applyFixes(const Value& root, Evaluation& evaluation, Catalog catalog, Waivers& waivers,
                                      const ApplyOptions& options) {
  FixApplier applier(root, evaluation, waivers, options);
  // Pod templates that share a list add to it one a round.
  const std::size_t mostRounds = 64 + applier.workloadCount();
  std::size_t quiet = 0;
  for (std::size_t turn = 0; quiet < catalog.size(); ++turn) {
    if (turn == mostRounds * catalog.size()) throw std::runtime_error("the fixes for this object do not settle");
    quiet = applier.apply(*catalog[turn % catalog.size()]) ? 0 : quiet + 1;
  }
  if (applier.fixed && applier.fixed->rules.empty()) return std::nullopt;
  return std::move(applier.fixed);
}

}  // namespace podberth
