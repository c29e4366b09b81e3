#include "lint/input/corpus.h"

#include <cstring>

#include "lint/input/ignore_comments.h"
#include "lint/input/recognise.h"
#include "lint/input/render.h"
#include "lint/input/source_map.h"
#include "lint/io/parallel.h"
#include "rules/checks/catalog.h"
#include "rules/document/split.h"
#include "rules/engine/survey.h"

namespace podberth {
namespace {

// What one document gave. Workers fill these in any order, and they are joined in the input's.
struct Harvest {
  std::vector<std::pair<std::unique_ptr<Object>, Path>> objects;
  std::vector<Finding> findings;
  std::vector<InputError> faults;
  std::vector<std::pair<SkipReason, std::string>> skipped;
  bool isOneJsonObject = false;
};

class DocumentReader {
 public:
  DocumentReader(const Setup& setup, const Rewrite& rewrite)
      : setup_(setup), rewrite_(rewrite), skip_(unreadParts(setup.policy())) {}

  Harvest read(const Chunk& chunk, const Input& input) {
    Harvest harvest;
    try {
      const bool hasComments = holds(chunk.text(), "podberth:");
      // Only a Pod that waits has conditions worth reading.
      const SkipFilter& skip = hasComments || holds(chunk.text(), "Pending") ? skipNothing_ : skip_;
      std::optional<Value> quick = hasComments ? std::nullopt : readDumpedPod(chunk, skip, setup_.policy());
      harvest.isOneJsonObject = quick.has_value();
      const Value document = quick ? std::move(*quick) : parseDocument(chunk.text(), skip);
      Contents contents = contentsOf(document, chunk, setup_.policy());
      harvest.faults = std::move(contents.faults);
      if (contents.foreign && contents.objects.empty())
        harvest.skipped.emplace_back(SkipReason::NotKubernetes, input.path);
      const std::vector<Ignore> ignores = hasComments ? ignoreComments(chunk, document) : std::vector<Ignore>();
      for (const Candidate& candidate : contents.objects)
        readCandidate(candidate, ignoresFor(ignores, candidate.field.path()), chunk, input, harvest);
    } catch (const SyntaxError& error) {
      if (const auto excuse = excuseFor(error, chunk, input)) {
        harvest.skipped.emplace_back(*excuse, input.path);
      } else {
        harvest.faults.push_back(error.in(chunk));
      }
    }
    return harvest;
  }

 private:
  static bool holds(std::string_view text, std::string_view word) {
    return ::memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
  }

  void readCandidate(const Candidate& candidate, const std::vector<Ignore>& ignores, const Chunk& chunk,
                     const Input& input, Harvest& harvest) {
    const Policy& policy = setup_.policy();
    const ReadContext reading{
        .apiVersion = candidate.apiVersion,
        .kind = candidate.kind,
        .inNamespace = input.kind == Input::Kind::Cluster ? "" : std::string_view(setup_.options.input.inNamespace),
        .chunk = chunk};
    ObjectTree tree = readObject(*candidate.field, policy, reading);
    if (const auto reason = reasonToSkip(tree, input)) {
      harvest.skipped.emplace_back(*reason, input.nameOf(tree.object->title()));
      return;
    }
    const std::optional<Value> rewritten =
        rewrite_ && !tree.object->workloads.empty() ? rewrite_(candidate.field, reading) : std::nullopt;
    if (rewritten) tree = readObject(*rewritten, policy, reading);

    Findings findings;
    checkTree(tree, policy, catalog(), findings);
    std::ranges::move(findings, std::back_inserter(harvest.findings));
    thread_local PodPtr previous;
    for (Workload& workload : tree.object->workloads)
      previous = workload.declared = pods_.intern(workload.declared, previous);
    tree.object->ignores.insert(tree.object->ignores.end(), ignores.begin(), ignores.end());
    harvest.objects.emplace_back(std::move(tree.object), candidate.field.path());
  }

  const Setup& setup_;
  const Rewrite& rewrite_;
  SkipFilter skip_;
  SkipFilter skipNothing_;
  PodTable pods_;
};

void loadInputs(const Setup& setup, Corpus& corpus) {
  std::vector<std::vector<Chunk>> chunks(corpus.inputs.size());
  std::vector<std::optional<InputError>> faults(corpus.inputs.size());
  forEachInParallel(corpus.inputs.size(), "loaded", "inputs", [&](std::size_t i) {
    Input& input = corpus.inputs[i];
    try {
      if (!input.source) input.source = load(input, setup.options.input);
      chunks[i] = splitDocuments(input.source, LargeLists::SplitIntoItems);
    } catch (const InputError& fault) {
      faults[i] = fault;
    }
  });
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (const auto& fault = faults[i]; fault && corpus.inputs[i].reported) corpus.faults.push_back(*fault);
    for (Chunk& chunk : chunks[i]) corpus.documents.push_back({std::move(chunk), i});
  }
}

void store(Harvest harvest, std::size_t document, SourceMap& sources, Corpus& corpus) {
  const Input& input = corpus.inputs[corpus.documents[document].input];
  corpus.documents[document].isOneJsonObject = harvest.isOneJsonObject;
  for (auto& [object, path] : harvest.objects) {
    std::ranges::move(sources.ignoresOf(input, *object), std::back_inserter(object->ignores));
    object->origin = corpus.origins.size();
    corpus.origins.push_back({document, std::move(path)});
    corpus.objects.push_back(std::move(object));
  }
  if (!input.reported) return;
  std::ranges::move(harvest.findings, std::back_inserter(corpus.findings));
  std::ranges::move(harvest.faults, std::back_inserter(corpus.faults));
  for (auto& [reason, name] : harvest.skipped) corpus.skipped[reason].push_back(std::move(name));
}

}  // namespace

Corpus readCorpus(Discovery discovery, const Setup& setup, const Rewrite& rewrite) {
  Corpus corpus{
      .inputs = std::move(discovery.inputs), .skipped = std::move(discovery.skipped), .partial = discovery.partial};
  const auto isChart = [](const Input& input) { return input.kind == Input::Kind::Chart; };
  if (!setup.options.input.values.empty() && setup.options.input.context.empty() &&
      std::ranges::none_of(corpus.inputs, isChart)) {
    throw InputError({}, "--values is for Helm charts, and the input holds none");
  }
  corpus.faults = std::move(discovery.faults);
  corpus.census = std::move(discovery.census);
  if (setup.options.input.reportsOnCluster()) corpus.onlyNamespace = setup.options.input.inNamespace;
  corpus.partial = corpus.partial || !corpus.onlyNamespace.empty();
  loadInputs(setup, corpus);

  DocumentReader reader(setup, rewrite);
  std::vector<Harvest> harvests(corpus.documents.size());
  forEachInParallel(harvests.size(), "read", "documents", [&](std::size_t i) {
    const Corpus::Document& document = corpus.documents[i];
    harvests[i] = reader.read(document.chunk, corpus.inputs[document.input]);
    document.chunk.done();
  });
  SourceMap sources(setup.policy());
  for (std::size_t i = 0; i < harvests.size(); ++i) store(std::move(harvests[i]), i, sources, corpus);
  return corpus;
}

Corpus readCorpus(const Setup& setup, const Rewrite& rewrite) {
  return readCorpus(discover(setup.options.input, setup.loaded, setup.policyFolder), setup, rewrite);
}

}  // namespace podberth
