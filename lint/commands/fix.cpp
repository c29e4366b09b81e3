#include <fmt/format.h>

#include "lint/baseline.h"
#include "lint/commands/commands.h"
#include "lint/edit/component.h"
#include "lint/edit/tracing.h"
#include "lint/edit/unified_diff.h"
#include "lint/input/kustomization.h"
#include "lint/input/recognise.h"
#include "lint/io/files.h"
#include "lint/report/reports.h"
#include "rules/document/split.h"

namespace podberth {
namespace {

// Where a diff must not look: the contents of Secrets, and documents that cannot be told from one.
std::vector<Splice> secretsIn(const SourcePtr& source, const Policy& policy) {
  std::vector<Splice> ranges;
  for (const Chunk& chunk : splitDocuments(source, LargeLists::SplitIntoItems)) {
    if (!mentions(chunk.text(), "Secret")) continue;
    try {
      const Value document = parseDocument(chunk.text());
      for (const Candidate& candidate : contentsOf(document, chunk, policy).objects) {
        for (const char* key : {"data", "stringData", "metadata"}) {
          const Value& contents = (*candidate.field)[key];
          const Span span = (contents.key == "metadata" ? contents["annotations"] : contents).span;
          if (candidate.kind == "Secret" && span.end > span.begin)
            ranges.push_back({chunk.begin + span.begin, chunk.begin + span.end});
        }
      }
    } catch (const SyntaxError&) {
      ranges.push_back({chunk.begin, chunk.end});
    }
  }
  return ranges;
}

class Fixer {
 public:
  explicit Fixer(const Options& options) : setup_(options), named_(options), errors_(stderr, options.colour) {
    tellNotices(setup_.loaded);
    if (!options.baseline.empty()) baseline_ = Baseline::read(readFile(options.baseline));
    discovery_ = discover(setup_.options, setup_.loaded, setup_.policyFolder);
    corpus_ = readCorpus(discovery_, setup_);
    discovery_.inputs = corpus_.inputs;
    for (const auto& object : corpus_.objects) baseline_.excuse(*object);
  }

  Exit writeComponent() {
    const Options& options = setup_.options;
    const std::vector<Repair> repairs = planRepairs(corpus_, setup_, named_);
    Corpus mended = readCorpus(discovery_, setup_, MendOptions{.unsafe = options.unsafe});
    const Verdict verdict = judge(mended, setup_, &baseline_);
    if (verdict.summary.objects > 0) {
      const auto existing = kustomizationFileIn(options.kustomize);
      const Component component =
          componentFor(repairs, corpus_, setup_, existing ? readFile(existing->string()) : nullptr);
      const fs::path file = existing.value_or(fs::path(options.kustomize) / "kustomization.yaml");
      std::error_code error;
      fs::create_directories(options.kustomize, error);
      replaceFile(file.string(), component.text);
      tell(fmt::format(
          "wrote patches for {} to {}{}", counted(repairs.size(), "object"), tidy(file),
          component.kept > 0 ? fmt::format(", and kept the earlier ones for {} more", component.kept) : ""));
      for (const std::string& folder : component.mustBeAbove) {
        tell(
            fmt::format("some patches fit only what {0} builds, and it would apply a component too early; list {1} "
                        "in a new kustomization that has {0} as its resource",
                        folder, options.kustomize));
      }
    }
    writeText(verdict, Terminal(stdout, options.colour), options.verbose);
    return exitFor(verdict.summary, options);
  }

  Exit editFiles() {
    const Options& options = setup_.options;
    std::vector<InputError> declined;
    const std::vector<FileEdit> edits =
        editsFor(traceToSources(planRepairs(corpus_, setup_, named_), corpus_, setup_, named_, declined), declined);
    std::size_t fixes = 0;
    std::size_t files = 0;
    for (const FileEdit& edit : edits) {
      if (!deliver(edit)) continue;
      fixes += edit.fixes;
      ++files;
    }
    // Standard input comes out again whether or not it was changed, so that a pipeline loses nothing.
    const auto piped = std::ranges::find(discovery_.inputs, Input::Kind::StandardInput, &Input::kind);
    const bool filters = piped != discovery_.inputs.end() && !options.diff;
    if (filters && piped->source) Terminal(stdout).write(encode(piped->source->text, piped->source->encoding));
    for (const InputError& note : declined) writeError(note, "note", errors_);

    Corpus after = readCorpus(discovery_, setup_);
    Verdict verdict = judge(after, setup_, &baseline_);
    // A safe fix that is still on offer for a named file has just been declined.
    for (Finding& finding : verdict.findings) {
      if (options.diff || finding.fix != Safety::Safe || !named_.hold(finding.location.file())) continue;
      finding.fix.reset();
      --verdict.summary.fixable;
    }
    writeText(verdict, filters || options.diff ? errors_ : Terminal(stdout, options.colour), options.verbose);
    tell(fmt::format("{} {} in {}", options.diff ? "would make" : "made",
                     fixes == 1 ? "1 fix" : fmt::format("{} fixes", fixes), counted(files, "file")));
    const Exit exit = exitFor(verdict.summary, options);
    if (failed_) return Exit::Trouble;
    return options.diff && !edits.empty() ? std::max(exit, Exit::Faults) : exit;
  }

 private:
  // Shows or writes the edit, and lets the second reading see it.
  bool deliver(const FileEdit& edit) {
    const Source& source = *edit.source;
    const std::string bytes = encode(edit.text(), source.encoding);
    try {
      if (setup_.options.diff) {
        const auto diff = unifiedDiff(source.name, source.text, edit.splices, secretsIn(edit.source, setup_.policy()));
        if (diff) Terminal(stdout).write(*diff);
        if (!diff) tell(source.name + " would change, on a line that also holds a Secret and so is not shown");
      } else if (source.name != kStandardInputName) {
        if (readFile(source.name)->text != source.text)
          throw InputError({edit.source}, "the file changed while podberth was reading it, so it is left alone");
        replaceFile(source.name, bytes);
      }
    } catch (const InputError& error) {
      writeError(error, "error", errors_);
      failed_ = true;
      return false;
    }
    for (Input& input : discovery_.inputs) {
      if (input.source == edit.source) input.source = makeSource(source.name, bytes);
      if (input.kind == Input::Kind::Kustomization && !setup_.options.diff) input.source = nullptr;
    }
    return true;
  }

  Setup setup_;
  NamedPaths named_;
  Terminal errors_;
  Baseline baseline_;
  Discovery discovery_;
  Corpus corpus_;
  bool failed_ = false;
};

}  // namespace

Exit runFix(const Options& options) {
  Fixer fixer(options);
  return options.kustomize.empty() ? fixer.editFiles() : fixer.writeComponent();
}

}  // namespace podberth
