#include <fmt/format.h>

#include "lint/baseline.h"
#include "lint/commands/commands.h"
#include "lint/io/files.h"
#include "lint/report/reports.h"

namespace podberth {

void tellNotices(const LoadedPolicy& loaded) {
  for (const InputError& notice : loaded.notices) tell(notice.oneLine());
}

Exit runLint(const Options& options) {
  const Setup setup(options);
  tellNotices(setup.loaded);
  const bool recording = !options.writeBaseline.empty();
  // A new baseline takes in every finding, those of the old one too.
  Baseline baseline = options.baseline.empty() || recording ? Baseline() : Baseline::read(readFile(options.baseline));
  Corpus corpus =
      readCorpus(setup, options.assumeWebhook ? std::optional(MendOptions{.asAdmission = true}) : std::nullopt);
  const Verdict verdict = judge(corpus, setup, &baseline, recording ? &baseline : nullptr);

  const Terminal out(stdout, options.colour);
  if (options.format == "text") writeText(verdict, out, options.verbose);
  if (options.format == "json") writeJson(verdict, out);
  if (options.format == "sarif") writeSarif(verdict, out);
  if (options.format == "github") writeGitHub(verdict, out);
  if (options.format == "junit")
    writeJUnit(verdict, options.failOn == "warning" ? Severity::Warning : Severity::Error, out);
  if (options.format != "text" && options.format != "json")
    writeSummary(verdict.summary, Terminal(stderr, options.colour), options.verbose);

  const Exit exit = exitFor(verdict.summary, options);
  if (recording && exit == Exit::Trouble) {
    tell("the baseline is not written, since it would lack what could not be read");
  } else if (recording) {
    replaceFile(options.writeBaseline, baseline.text());
    tell(fmt::format("wrote {} to {}", counted(baseline.size(), "finding"), options.writeBaseline));
  }
  return exit;
}

}  // namespace podberth
