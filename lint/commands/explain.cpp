#include "lint/commands/commands.h"
#include "lint/explain/answers.h"
#include "lint/io/files.h"
#include "lint/report/reports.h"

namespace podberth {

Exit runExplain(const Options& options, const ExplainOptions& own) {
  const Setup setup(options);
  tellNotices(setup.loaded);
  const NameFilter name(own.name);
  std::optional<LoadedPolicy> old;
  if (!own.against.empty()) {
    old = loadPolicy(
        {.config = setup.options.policy.config, .profiles = options.policy.profiles, .poolFiles = own.against},
        readFile);
    tellNotices(*old);
  }
  const Corpus corpus = readCorpus(setup);
  const Explanation explanation = explain(corpus, setup, old ? old->fleet.get() : nullptr, name);

  const Terminal out(stdout, options.output.colour);
  if (options.output.format == "text") writeAnswersText(explanation, options.output.verbose, out);
  if (options.output.format == "json") writeAnswersJson(explanation, out);
  if (options.output.format == "html") writeAnswersHtml(explanation.answers, out);

  return reportUnseen(corpus, options) ? Exit::Trouble : Exit::Clean;
}

}  // namespace podberth
