#include "lint/verdict.h"

#include <fmt/format.h>

#include "lint/baseline.h"
#include "lint/input/environments.h"
#include "lint/input/source_map.h"
#include "lint/io/terminal.h"
#include "lint/report/reports.h"
#include "rules/checks/catalog.h"
#include "rules/engine/consequences.h"
#include "rules/engine/identity.h"
#include "rules/engine/survey.h"

namespace podberth {
namespace {

// Whether it has to do with the part of the input that is reported on.
bool concerns(const Finding& finding, const Corpus& corpus) {
  const auto isReported = [&](const Object* object) { return corpus.isReported(*object); };
  if (std::ranges::any_of(finding.related, isReported)) return true;
  return finding.object != nullptr ? isReported(finding.object) : !corpus.partial;
}

RunRecord recordOf(const Corpus& corpus, const Survey& survey, const Waivers& waivers) {
  RunRecord record{waivers, [&survey](const Rule& rule) { return survey.ran(rule); }, {}, !corpus.partial};
  for (const auto& object : corpus.objects) {
    if (corpus.isReported(*object) && !corpus.inputOf(*object).isRendered()) record.written.push_back(object.get());
  }
  return record;
}

void countObjects(const Corpus& corpus, const Survey& survey, Summary& summary) {
  summary.files = static_cast<std::size_t>(std::ranges::count_if(corpus.inputs, &Input::reported));
  for (const auto& object : corpus.objects) {
    if (!corpus.isReported(*object)) continue;
    ++summary.objects;
    if (survey.isUndecided(*object))
      summary.skipped[SkipReason::Undecided].push_back(corpus.inputOf(*object).nameOf(object->title()));
    if (survey.isSpokenFor(*object)) {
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

}  // namespace

std::size_t Summary::skippedCount() const {
  std::size_t total = 0;
  for (const auto& [reason, names] : skipped) total += names.size();
  return total;
}

Verdict judge(Corpus& corpus, const Setup& setup, const Baseline* known, Baseline* record) {
  const Policy& policy = setup.policy();
  Survey survey(policy, catalog(), std::move(corpus.findings));
  Environments environments(corpus, setup);
  for (const FactsPtr& facts : environments.all()) {
    const auto evaluation = environments.evaluate(facts);
    survey.checkObjects(*evaluation);
    survey.checkFleet(*evaluation);
  }
  Verdict verdict{survey.takeFindings(), {.unreadable = corpus.faults.size(), .skipped = corpus.skipped}};
  auto& [findings, summary] = verdict;
  std::erase_if(findings, [&](const Finding& finding) { return !concerns(finding, corpus); });

  Waivers waivers(policy, setup.today);
  summary.waived = waivers.apply(findings);
  survey.checkRun(recordOf(corpus, survey, waivers), findings);
  if (record != nullptr) record->add(findings);
  if (known != nullptr)
    summary.baselined = dropCounting(findings, [&](const Finding& finding) { return known->holds(finding); });
  dropConsequences(findings);
  locateFindings(corpus, policy, findings);
  for (const InputError& fault : corpus.faults) reportUnreadable(fault, policy, findings);
  keepEachOnce(findings);

  countObjects(corpus, survey, summary);
  countFindings(findings, summary);
  for (const Rule* rule : catalog()) {
    if (!survey.ran(*rule) && rule->severityUnder(policy) != Severity::Off) summary.skippedRules.push_back(rule->id);
  }
  return verdict;
}

bool reportTrouble(const Summary& summary, const InputOptions& input) {
  if (summary.unreadable > 0) return true;
  if (summary.objects > 0 || input.allowEmpty) return false;
  Strings reasons;
  for (const auto& [reason, names] : summary.skipped)
    reasons.push_back(fmt::format("{} {}", names.size(), describe(reason)));
  tell(fmt::format("found no Kubernetes object to check{}; pass --allow-empty if that is expected",
                   reasons.empty() ? "" : " (skipped: " + join(reasons) + ")"));
  return true;
}

bool reportUnseen(const Corpus& corpus, const Options& options) {
  Summary summary{.objects = corpus.objects.size(), .unreadable = corpus.faults.size(), .skipped = corpus.skipped};
  for (const InputError& fault : corpus.faults) writeError(fault, "error", Terminal(stderr, options.output.colour));
  if (reportTrouble(summary, options.input)) return true;
  if (const auto withheld = summary.skipped.extract(SkipReason::Withheld))
    tell("the cluster would not list these, so they are unknown: " + join(withheld.mapped()));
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
