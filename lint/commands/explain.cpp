#include "lint/commands/commands.h"
#include "lint/explain/answers.h"
#include "lint/io/files.h"
#include "lint/report/reports.h"
#include "rules/checks/catalog.h"

namespace podberth {
namespace {

std::optional<Pattern> namePattern(const std::string& text) {
  try {
    return text.empty() ? std::nullopt : std::optional(Pattern(text));
  } catch (const std::invalid_argument& error) {
    throw InputError({}, std::string("--name is no usable pattern: ") + error.what());
  }
}

}  // namespace

Exit runExplain(const Options& options) {
  const Setup setup(options);
  tellNotices(setup.loaded);
  const std::optional<Pattern> name = namePattern(options.name);
  std::optional<LoadedPolicy> old;
  if (!options.against.empty()) {
    old = loadPolicy(
        {.config = setup.options.policy.config, .profiles = options.policy.profiles, .poolFiles = options.against},
        readFile);
    tellNotices(*old);
  }
  const Corpus corpus = readCorpus(setup);
  const std::vector<Answer> answers = answersFor(corpus, setup.policy(), old ? &old->policy : nullptr, name);

  const Terminal out(stdout, options.colour);
  if (options.format == "text") writeAnswersText(answers, old.has_value(), options.verbose, out);
  if (options.format == "json") writeAnswersJson(answers, out);
  if (options.format == "html") writeAnswersHtml(answers, out);

  Summary summary{.objects = corpus.objects.size(), .skipped = corpus.skipped};
  for (const Finding& finding : corpus.findings) {
    if (finding.rule != &kUnreadableInput) continue;
    writeError({finding.location, finding.statement, finding.help}, "error", Terminal(stderr, options.colour));
    ++summary.unreadable;
  }
  if (reportTrouble(summary, options)) return Exit::Trouble;
  if (summary.skippedCount() > 0)
    tell("skipped " + std::to_string(summary.skippedCount()) + "; `podberth lint` says which, and why");
  if (name && answers.empty() && !old)
    throw InputError({}, "no workload's name matches --name",
                     "it must match the whole name, so try .*" + options.name + ".*");
  return Exit::Clean;
}

}  // namespace podberth
