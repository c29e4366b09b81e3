#include "lint/verdict.h"

#include <fmt/format.h>

#include <set>
#include <unordered_set>

#include "lint/baseline.h"
#include "lint/input/scopes.h"
#include "lint/input/source_map.h"
#include "lint/io/terminal.h"
#include "rules/checks/catalog.h"

namespace podberth {
namespace {

class Judge {
 public:
  Judge(Corpus& corpus, const Setup& setup) : corpus_(corpus), setup_(setup), policy_(setup.policy()) {
    verdict_.findings = std::move(corpus.findings);
    verdict_.summary.skipped = corpus.skipped;
  }

  Verdict run(const Baseline* known, Baseline* record) {
    Findings& findings = verdict_.findings;
    for (const Scope& scope : scopesOf(corpus_)) checkScope(scope);
    std::erase_if(findings, [this](const Finding& finding) { return !concerns(finding); });

    Waivers waivers(policy_, setup_.today);
    verdict_.summary.waived = findings.size();
    waivers.apply(findings);
    verdict_.summary.waived -= findings.size();
    reportStale(waivers);
    if (record != nullptr) record->add(findings);
    if (known != nullptr)
      verdict_.summary.baselined =
          std::erase_if(findings, [&](const Finding& finding) { return known->holds(finding); });
    dropConsequences(findings);
    locateFindings(corpus_, policy_, findings);
    putInOrder();
    count();
    return std::move(verdict_);
  }

 private:
  bool isReported(const Object* object) const { return corpus_.inputOf(*object).reported; }

  void checkScope(const Scope& scope) {
    const Survey survey(scope.objects, policy_, Survey::View::Files);
    if (!policy_.poolsGiven) survey.requireRemovedPools();
    survey.check(catalog(), scope.subjects, verdict_.findings);
    hadPools_ = hadPools_ || survey.hasPools();
    for (const PdbCoverage& cover : survey.inventory().budgets()) {
      if (!cover.workloads.empty()) selecting_.insert(cover.object);
    }
    for (const Object* object : scope.subjects) {
      if (!survey.inventory().speaksForItself(*object)) owned_.insert(object);
    }
  }

  bool concerns(const Finding& finding) const {
    if (owned_.contains(finding.object)) return false;
    // A budget that several environments share need select something in only one of them.
    if (finding.rule == &kPdbSelectsNothing && selecting_.contains(finding.object)) return false;
    if (std::ranges::any_of(finding.related, [this](const Object* other) { return isReported(other); })) return true;
    return finding.object != nullptr ? isReported(finding.object)
                                     : finding.rule == &kUnreadableInput || !corpus_.partial;
  }

  bool ran(const std::string& id) const {
    const Rule& rule = *findRule(id);
    return rule.severityUnder(policy_) != Severity::Off && (!rule.needsPools || hadPools_);
  }

  void reportStale(const Waivers& waivers) {
    if (kWaiverStale.severityUnder(policy_) == Severity::Off) return;
    Reporter reporter(policy_, kWaiverStale, verdict_.findings);
    for (const Waiver& waiver : policy_.waivers) {
      if (waivers.hasExpired(waiver)) {
        reporter
            .report(waiver.location, fmt::format("the waiver for {} expired on {}, and is stale; its reason was: {}",
                                                 waiver.rule, waiver.until, waiver.reason))
            .advise("remove it, or extend it");
      } else if (!waiver.builtIn && !waivers.wasUsed(waiver) && ran(waiver.rule) && !corpus_.partial) {
        reporter
            .report(waiver.location,
                    fmt::format("the waiver for {} is unused in this input, and may be stale; its reason is: {}",
                                waiver.rule, waiver.reason))
            .advise("remove it if its objects are mended or gone")
            .atMost(Severity::Note);
      }
    }
    for (const auto& object : corpus_.objects) {
      // In a rendered folder, a comment may serve another overlay or other values.
      if (!isReported(object.get()) || corpus_.inputOf(*object).isRendered()) continue;
      for (const Ignore& ignore : object->ignores) {
        if (!ignore.location.source || waivers.wasUsed(ignore)) continue;
        if (findRule(ignore.rule) == nullptr) {
          const auto meant = nearest(ignore.rule, ruleIds());
          reporter
              .report(ignore.location, fmt::format("this comment names no rule{}{}, so it ignores nothing",
                                                   ignore.rule.empty() ? "" : " but ", ignore.rule))
              .advise(meant ? fmt::format("did you mean {}?", *meant) : "`podberth rules` lists them");
        } else if (ran(ignore.rule)) {
          reporter
              .report(ignore.location, fmt::format("this comment ignores {}, which does not fire here", ignore.rule))
              .advise("remove it, or put it on the line of the finding")
              .atMost(Severity::Note);
        }
      }
    }
  }

  // Environments share pools and bases, so one finding can turn up in several.
  void putInOrder() {
    Findings& findings = verdict_.findings;
    const auto identity = [](const Finding* one) {
      const Location& at = one->location;
      return std::tuple(at.file(), at.line, at.column, one->rule->id, one->name(), one->inNamespace(),
                        std::string_view(one->statement), std::string_view(one->path.pointer()));
    };
    std::vector<Finding*> order;
    order.reserve(findings.size());
    for (Finding& finding : findings) order.push_back(&finding);
    std::ranges::stable_sort(order, {}, identity);
    order.erase(std::ranges::unique(order, {}, identity).begin(), order.end());
    Findings sorted;
    for (Finding* finding : order) sorted.push_back(std::move(*finding));
    findings = std::move(sorted);
  }

  void count() {
    Summary& summary = verdict_.summary;
    summary.files = static_cast<std::size_t>(std::ranges::count_if(corpus_.inputs, &Input::reported));
    for (const auto& object : corpus_.objects) {
      if (!isReported(object.get())) continue;
      ++summary.objects;
      // Known only now, since another object may be what places it.
      if (std::ranges::any_of(object->workloads, &Workload::undecided))
        summary.skipped[SkipReason::Undecided].push_back(corpus_.inputOf(*object).nameOf(object->title()));
      if (owned_.contains(object.get())) {
        summary.skipped[SkipReason::Owned].push_back(object->title());
      } else {
        summary.workloads += object->workloads.size();
      }
    }
    std::erase_if(summary.skipped, [](const auto& entry) { return entry.second.empty(); });
    for (const Finding& finding : verdict_.findings) {
      summary.errors += finding.severity == Severity::Error ? 1 : 0;
      summary.warnings += finding.severity == Severity::Warning ? 1 : 0;
      summary.notes += finding.severity == Severity::Note ? 1 : 0;
      summary.fixable += finding.fix == Safety::Safe ? 1U : 0U;
      summary.unreadable += finding.rule == &kUnreadableInput ? 1 : 0;
    }
    for (const Rule* rule : catalog()) {
      if (rule->needsPools && !hadPools_ && rule->severityUnder(policy_) != Severity::Off)
        summary.skippedRules.push_back(rule->id);
    }
  }

  Corpus& corpus_;
  const Setup& setup_;
  const Policy& policy_;
  Verdict verdict_;
  bool hadPools_ = false;
  std::unordered_set<const Object*> owned_;
  std::unordered_set<const Object*> selecting_;
};

}  // namespace

std::size_t Summary::skippedCount() const {
  std::size_t total = 0;
  for (const auto& [reason, names] : skipped) total += names.size();
  return total;
}

Verdict judge(Corpus& corpus, const Setup& setup, const Baseline* known, Baseline* record) {
  return Judge(corpus, setup).run(known, record);
}

bool reportTrouble(const Summary& summary, const Options& options) {
  if (summary.unreadable > 0) return true;
  if (summary.objects > 0 || options.allowEmpty) return false;
  Strings reasons;
  for (const auto& [reason, names] : summary.skipped)
    reasons.push_back(fmt::format("{} {}", names.size(), describe(reason)));
  tell(fmt::format("found no Kubernetes object to check{}; pass --allow-empty if that is expected",
                   reasons.empty() ? "" : " (skipped: " + join(reasons) + ")"));
  return true;
}

Exit exitFor(const Summary& summary, const Options& options) {
  if (reportTrouble(summary, options)) return Exit::Trouble;
  return summary.errors > 0 || (options.failOn == "warning" && summary.warnings > 0) ? Exit::Faults : Exit::Clean;
}

}  // namespace podberth
