#include "lint/verdict.h"

#include <fmt/format.h>
#include <set>

#include "lint/baseline.h"
#include "lint/input/environments.h"
#include "lint/input/source_map.h"
#include "lint/io/terminal.h"
#include "lint/report/reports.h"
#include "rules/checks/catalog.h"
#include "rules/engine/consequences.h"
#include "rules/engine/identity.h"
#include "rules/engine/rule_runner.h"

namespace podberth {
namespace {

// Whether it has to do with the part of the input that is reported on.
bool concerns(const Finding& finding, const Corpus& corpus) {
  const auto isReported = [&](const Object* object) { return corpus.isReported(*object); };
  if (std::ranges::any_of(finding.related, isReported)) return true;
  return finding.object != nullptr ? isReported(finding.object) : !corpus.partial;
}

RunRecord recordOf(const Corpus& corpus, const RuleRunner& ruleRunner, const Waivers& waivers) {
  RunRecord record{waivers, [&ruleRunner](const Rule& rule) { return ruleRunner.ran(rule); }, {}, !corpus.partial};
  for (const auto& object : corpus.objects) {
    if (corpus.isReported(*object) && !corpus.inputOf(*object).isRendered()) record.written.push_back(object.get());
  }
  return record;
}

void countObjects(const Corpus& corpus, const RuleRunner& ruleRunner, Summary& summary) {
  summary.files = static_cast<std::size_t>(std::ranges::count_if(corpus.inputs, &Input::reported));
  for (const auto& object : corpus.objects) {
    if (!corpus.isReported(*object)) continue;
    ++summary.objects;
    if (ruleRunner.isUndecided(*object))
      summary.skipped[SkipReason::Undecided].push_back(corpus.inputOf(*object).nameOf(object->title()));
    if (ruleRunner.isControlled(*object)) {
      summary.skipped[SkipReason::Owned].push_back(object->title());
    } else {
      summary.workloads += object->workloads.size();
    }
  }
  std::erase_if(summary.skipped, [](const auto& entry) { return entry.second.empty(); });
}

void countFindings(const Findings& findings, Summary& summary) {
  for (const Finding& finding : findings) {
    summary.errors += finding.severity == Severity::Error ? 1 : 0;
    summary.warnings += finding.severity == Severity::Warning ? 1 : 0;
    summary.notes += finding.severity == Severity::Note ? 1 : 0;
    summary.fixable += finding.fix == Safety::Safe ? 1U : 0U;
  }
}

std::size_t countMentions(const Corpus& corpus) {
  return static_cast<std::size_t>(std::ranges::count_if(corpus.unjudged, &Unjudged::isMention));
}

void addCounts(const Summary& more, Summary& all) {
  for (const auto count : {&Summary::files, &Summary::objects, &Summary::workloads, &Summary::waived,
                           &Summary::baselined, &Summary::unreadable, &Summary::notJudged, &Summary::mentions})
    all.*count += more.*count;
  for (const auto& [reason, names] : more.skipped)
    all.skipped[reason].insert(all.skipped[reason].end(), names.begin(), names.end());
  for (const std::string_view rule : more.skippedRules) addUnique(all.skippedRules, rule);
}

}  // namespace

std::size_t Summary::skippedCount() const {
  std::size_t total = 0;
  for (const auto& [reason, names] : skipped) total += names.size();
  return total;
}

Verdict judge(Corpus& corpus, const Setup& setup, const Baseline* known, Baseline* record) {
  const Policy& policy = setup.policy();
  RuleRunner ruleRunner(policy, catalog(), std::move(corpus.findings));
  Environments environments(corpus, setup);
  Findings unjudged;
  for (const FactsPtr& facts : environments.all()) {
    const auto evaluation = environments.evaluate(facts);
    if (facts == environments.all().front()) {
      for (const Unjudged& one : corpus.unjudged) reportUnjudged(one, policy, evaluation->fleet(), unjudged);
    }
    ruleRunner.checkObjects(*evaluation);
    ruleRunner.checkFleet(*evaluation);
  }
  Verdict verdict{ruleRunner.takeFindings(),
                  {.unreadable = corpus.faults.size(),
                   .notJudged = countUnjudged(corpus),
                   .mentions = countMentions(corpus),
                   .skipped = corpus.skipped}};
  auto& [findings, summary] = verdict;
  std::erase_if(findings, [&](const Finding& finding) { return !concerns(finding, corpus); });

  std::ranges::move(unjudged, std::back_inserter(findings));
  for (Finding& finding : findings) {
    if (finding.object != nullptr && !corpus.inputOf(*finding.object).doubt.empty()) finding.atMost(Severity::Warning);
    finding.environment = setup.options.policy.environment;
  }
  Waivers waivers(policy, setup.today);
  summary.waived = waivers.apply(findings);
  ruleRunner.checkRun(recordOf(corpus, ruleRunner, waivers), findings);
  if (record != nullptr) record->add(findings);
  if (known != nullptr)
    summary.baselined = dropCounting(findings, [&](const Finding& finding) { return known->holds(finding); });
  dropConsequences(findings);
  locateFindings(corpus, policy, findings);
  for (const InputError& fault : corpus.faults) reportUnreadable(fault, policy, findings);
  keepEachOnce(findings);

  countObjects(corpus, ruleRunner, summary);
  countFindings(findings, summary);
  for (const Rule* rule : catalog()) {
    if (!ruleRunner.ran(*rule) && rule->severityUnder(policy) != Severity::Off)
      summary.skippedRules.push_back(rule->id);
  }
  return verdict;
}

Verdict judge(std::vector<Reading>& readings, const Baseline* known, Baseline* record) {
  if (readings.size() == 1) return judge(readings.front().corpus, *readings.front().setup, known, record);
  Verdict all;
  std::map<std::pair<std::string_view, std::uint32_t>, std::size_t> staleIn;
  const auto placeOf = [](const Finding& finding) { return std::pair(finding.location.file(), finding.location.line); };
  const auto isOnWaiver = [&](const Finding& finding) {
    return finding.rule == &kWaiverStale && contains(readings.front().setup->loaded.files, finding.location.file());
  };
  std::size_t judged = 0;
  for (auto& [setup, corpus] : readings) {
    Verdict one = judge(corpus, *setup, known, record);
    const bool isEmpty = corpus.objects.empty() && setup->environment() == nullptr;
    if (isEmpty)
      std::erase_if(one.findings, [&](const Finding& finding) {
        return finding.rule != &kUnreadableInput && finding.rule != &kNotJudged;
      });
    judged += isEmpty ? 0 : 1;
    for (const Finding& finding : one.findings) staleIn[placeOf(finding)] += isOnWaiver(finding) ? 1U : 0U;
    std::ranges::move(one.findings, std::back_inserter(all.findings));
    if (one.summary.workloads == 0) one.summary.skippedRules.clear();
    addCounts(one.summary, all.summary);
  }
  // A waiver that any environment uses is not stale.
  std::erase_if(all.findings, [&](const Finding& finding) {
    return isOnWaiver(finding) && finding.severity == Severity::Note && staleIn[placeOf(finding)] < judged;
  });
  keepEachOnce(all.findings);
  countFindings(all.findings, all.summary);
  return all;
}

std::size_t countUnjudged(const Corpus& corpus) {
  std::set<std::tuple<std::string_view, std::uint32_t, std::string_view, const Object*>> subjects;
  for (const Unjudged& one : corpus.unjudged)
    subjects.emplace(one.location.file(), one.location.line, one.subject.name,
                     one.location.source ? nullptr : one.object);
  return subjects.size();
}

bool reportTrouble(const Summary& summary, const InputOptions& input) {
  if (summary.unreadable > 0) return true;
  if (summary.objects > 0 || summary.notJudged > summary.mentions || input.allowEmpty) return false;
  Strings reasons;
  for (const auto& [reason, names] : summary.skipped)
    reasons.push_back(fmt::format("{} {}", names.size(), describe(reason)));
  tell(fmt::format("found no Kubernetes object to check{}; pass --allow-empty if that is expected",
                   reasons.empty() ? "" : " (skipped: " + join(reasons) + ")"));
  return true;
}

bool reportUnseen(const Corpus& corpus, const Options& options) {
  Summary summary{.objects = corpus.objects.size(),
                  .unreadable = corpus.faults.size(),
                  .notJudged = countUnjudged(corpus),
                  .mentions = countMentions(corpus),
                  .skipped = corpus.skipped};
  for (const InputError& fault : corpus.faults) writeError(fault, "error", Terminal(stderr, options.output.colour));
  if (reportTrouble(summary, options.input)) return true;
  if (const auto withheld = summary.skipped.extract(SkipReason::Withheld))
    tell("the cluster would not list these, so they are unknown: " + join(withheld.mapped()));
  if (summary.notJudged > 0)
    tell(fmt::format("{} not judged, so the answer leaves out their pods; `podberth lint` says which, and why",
                     summary.notJudged));
  if (summary.skippedCount() > 0)
    tell(fmt::format("skipped {}; `podberth lint` says which, and why", summary.skippedCount()));
  return false;
}

Exit exitFor(const Summary& summary, const InputOptions& input, const GateOptions& gate) {
  if (reportTrouble(summary, input)) return Exit::Trouble;
  return summary.errors > 0 || (gate.failing() == Severity::Warning && summary.warnings > 0) ? Exit::Faults
                                                                                             : Exit::Clean;
}

}  // namespace podberth
