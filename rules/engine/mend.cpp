#include "rules/engine/mend.h"

#include <stdexcept>
#include <unordered_set>

namespace podberth {
namespace {

class Mender {
 public:
  Mender(const Value& root, Evaluation& evaluation, Waivers& waivers, const MendOptions& options)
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
    for (const Finding& finding : findingsOf(rule)) {
      if (!finding.fix || (finding.fix == Safety::Unsafe && !unsafe) || !reachesPods(finding)) continue;
      // Two fixes to one list would trip over each other's indexes; the second waits for the next round.
      const Edit& edit = finding.edits.front();
      const Path place = edit.op == Edit::Op::Remove ? edit.path.parent() : edit.path;
      if (waivers_.covers(finding, options_.ignores) || !touched.insert(place.pointer()).second) continue;
      if (!mended) mended.emplace(Mended{root_});
      if (!applyEdits(finding.edits, mended->object)) continue;
      mended->rules.push_back(rule.id);
      changed = true;
    }
    if (changed) read();
    return changed;
  }

  std::optional<Mended> mended;

 private:
  void read() {
    tree_ = readObject(mended ? mended->object : root_, evaluation_.policy(), options_.reading);
    workloads_.clear();
    for (const Workload& workload : tree_.object->workloads) workloads_.push_back(evaluation_.resolve(workload));
  }

  Findings findingsOf(const Rule& rule) const {
    Findings findings;
    Context context(evaluation_, rule, findings, Context::Purpose::Mend);
    if (rule.onTree != nullptr) rule.onTree(tree_, context);
    for (const Resolved& workload : workloads_) {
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
  const MendOptions& options_;
  ObjectTree tree_;
  std::vector<Resolved> workloads_;
};

}  // namespace

std::optional<Mended> mend(const Value& root, Evaluation& evaluation, Catalog catalog, Waivers& waivers,
                           const MendOptions& options) {
  constexpr std::size_t kMostRounds = 64;
  Mender mender(root, evaluation, waivers, options);
  std::size_t quiet = 0;
  for (std::size_t turn = 0; quiet < catalog.size(); ++turn) {
    if (turn == kMostRounds * catalog.size()) throw std::runtime_error("the fixes for this object do not settle");
    quiet = mender.apply(*catalog[turn % catalog.size()]) ? 0 : quiet + 1;
  }
  if (mender.mended && mender.mended->rules.empty()) return std::nullopt;
  return std::move(mender.mended);
}

}  // namespace podberth
