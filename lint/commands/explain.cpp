#include "lint/commands/commands.h"
#include "lint/explain/answers.h"
#include "lint/io/files.h"
#include "lint/report/reports.h"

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

Exit runExplain(const Options& options, const ExplainOptions& own) {
  const Setup setup(options);
  tellNotices(setup.loaded);
  const std::optional<Pattern> name = namePattern(own.name);
  std::optional<LoadedPolicy> old;
  if (!own.against.empty()) {
    old = loadPolicy(
        {.config = setup.options.policy.config, .profiles = options.policy.profiles, .poolFiles = own.against},
        readFile);
    tellNotices(*old);
  }
  const Corpus corpus = readCorpus(setup);
  const Explanation explanation = explain(corpus, setup, old ? old->fleet.get() : nullptr, name);
  const std::vector<Answer>& answers = explanation.answers;

  const Terminal out(stdout, options.output.colour);
  if (options.output.format == "text") writeAnswersText(answers, old.has_value(), options.output.verbose, out);
  if (options.output.format == "json") writeAnswersJson(answers, out);
  if (options.output.format == "html") writeAnswersHtml(answers, out);

  const Summary summary{
      .objects = corpus.objects.size(), .unreadable = corpus.faults.size(), .skipped = corpus.skipped};
  for (const InputError& fault : corpus.faults) writeError(fault, "error", Terminal(stderr, options.output.colour));
  if (reportTrouble(summary, options.input)) return Exit::Trouble;
  if (summary.skippedCount() > 0)
    tell("skipped " + std::to_string(summary.skippedCount()) + "; `podberth lint` says which, and why");
  if (name && answers.empty() && !old)
    throw InputError({}, "no workload's name matches --name",
                     "it must match the whole name, so try .*" + own.name + ".*");
  return Exit::Clean;
}

}  // namespace podberth
