#include "lint/input/corpus.h"

#include <fmt/format.h>
#include <cstring>

#include "lint/input/ignore_comments.h"
#include "lint/input/recognise.h"
#include "lint/input/source_map.h"
#include "lint/input/worklist.h"
#include "lint/io/parallel.h"
#include "lint/io/paths.h"
#include "lint/io/terminal.h"
#include "rules/checks/catalog.h"
#include "rules/document/parser/split.h"
#include "rules/engine/rule_runner.h"

namespace podberth {
namespace {

// What one document gave. Workers fill these in any order, and they are joined in the input's.
struct Harvest {
  std::vector<std::pair<std::unique_ptr<Object>, Path>> objects;
  std::vector<Finding> findings;
  std::vector<InputError> faults;
  std::vector<std::pair<SkipReason, std::string>> skipped;
  std::vector<Unjudged> unjudged;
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
    const ReadContext reading{.apiVersion = candidate.apiVersion,
                              .kind = candidate.kind,
                              .inNamespace = input.kind == Input::Kind::Cluster || !input.inNamespace.empty()
                                                 ? input.inNamespace
                                                 : setup_.options.input.inNamespace,
                              .chunk = chunk};
    ObjectTree tree = readObject(*candidate.field, policy, reading);
    if (const auto reason = reasonToSkip(tree, input)) {
      harvest.skipped.emplace_back(*reason, input.nameOf(tree.object->title()));
      return;
    }
    const std::optional<Value> rewritten =
        rewrite_ && !tree.object->workloads.empty() ? rewrite_(candidate.field, reading) : std::nullopt;
    if (rewritten) tree = readObject(*rewritten, policy, reading);

    if (auto unknown = unknownKind(*tree.object, *tree.root, policy)) harvest.unjudged.push_back(std::move(*unknown));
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

void splitInputs(Corpus& corpus) {
  std::vector<std::vector<Chunk>> chunks(corpus.inputs.size());
  forEachInParallel(chunks.size(), "split", "inputs", [&](std::size_t i) {
    if (corpus.inputs[i].source) chunks[i] = splitDocuments(corpus.inputs[i].source, LargeLists::SplitIntoItems);
  });
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    for (Chunk& chunk : chunks[i]) corpus.documents.push_back({std::move(chunk), i});
  }
}

// Ties each to its object, so that waivers and ignore comments find it. One that several clusters share counts once.
void addUnseen(std::vector<Unseen> unseen, Corpus& corpus) {
  if (unseen.empty()) return;
  using Place = std::tuple<const Source*, std::size_t, Path>;
  std::map<Place, const Object*> objects;
  for (const auto& object : corpus.objects) {
    const Chunk& chunk = corpus.documentOf(*object).chunk;
    if (object->workloads.empty())
      objects.emplace(Place(chunk.source.get(), chunk.begin, corpus.origins[object->origin].path), object.get());
  }
  std::set<std::string> known;
  for (auto& [what, deployer] : unseen) {
    const auto found = deployer && !deployer->generator
                           ? objects.find({deployer->chunk.source.get(), deployer->chunk.begin, deployer->field.path()})
                           : objects.end();
    if (found != objects.end()) what.object = found->second;
    const bool isNew = known
                           .insert(fmt::format("{}:{} {} {}", what.location.file(), what.location.line,
                                               what.subject.name, what.reason))
                           .second;
    if (isNew || !what.selections.empty()) corpus.unjudged.push_back(std::move(what));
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
  std::ranges::move(harvest.unjudged, std::back_inserter(corpus.unjudged));
  std::ranges::move(harvest.faults, std::back_inserter(corpus.faults));
  for (auto& [reason, name] : harvest.skipped) corpus.skipped[reason].push_back(std::move(name));
}

// They may be another cluster's, so they are no pools until they are named.
void tellOfUnusedNodePools(const Corpus& corpus, const Fleet& fleet) {
  Strings unused;
  for (const auto& object : corpus.objects) {
    if (object->kind == "NodePool" && object->apiVersion.starts_with("karpenter.sh/") && fleet.isKnown() &&
        std::ranges::find(fleet.pools(), object->name, &Pool::name) == fleet.pools().end())
      addUnique(unused, corpus.inputOf(*object).nameOf(object->name));
  }
  if (!unused.empty())
    tell(
        fmt::format("these NodePools are not among the pools: {}; if they are this cluster's, add them with --pools or "
                    "under `pools`",
                    joinSome(unused, 3)));
}

}  // namespace

Corpus readCorpus(Discovery discovery, const Setup& setup, const Rewrite& rewrite) {
  const InputOptions& options = setup.options.input;
  const auto isChart = [](const Input& input) { return input.kind == Input::Kind::Chart; };
  if ((!options.values.empty() || !options.set.empty()) && options.context.empty() && !setup.isOneOfSeveral &&
      std::ranges::none_of(discovery.inputs, isChart)) {
    throw InputError({}, fmt::format("{} is for Helm charts, and the input holds none",
                                     options.values.empty() ? "--set" : "--values"));
  }
  loadAll(discovery, setup);
  Corpus corpus{.inputs = std::move(discovery.inputs),
                .skipped = std::move(discovery.skipped),
                .reached = std::move(discovery.reached),
                .partial = !discovery.changes.areEverything()};
  corpus.faults = std::move(discovery.faults);
  corpus.listedKinds = std::move(discovery.listedKinds);
  if (setup.options.input.reportsOnCluster()) corpus.onlyNamespace = setup.options.input.inNamespace;
  corpus.partial = corpus.partial || !corpus.onlyNamespace.empty();
  splitInputs(corpus);

  DocumentReader reader(setup, rewrite);
  std::vector<Harvest> harvests(corpus.documents.size());
  forEachInParallel(harvests.size(), "read", "documents", [&](std::size_t i) {
    const Corpus::Document& document = corpus.documents[i];
    harvests[i] = reader.read(document.chunk, corpus.inputs[document.input]);
    document.chunk.done();
  });
  SourceMap sources(setup.policy());
  for (std::size_t i = 0; i < harvests.size(); ++i) store(std::move(harvests[i]), i, sources, corpus);
  addUnseen(std::move(discovery.unseen), corpus);
  return corpus;
}

Corpus readCorpus(const Setup& setup, const Rewrite& rewrite) { return readCorpus(discover(setup), setup, rewrite); }

std::vector<Reading> readEnvironments(const Options& options, const std::function<Rewrite(const Setup&)>& rewriteFor) {
  std::vector<Reading> readings;
  const auto read = [&](std::unique_ptr<const Setup> setup, Discovery discovery) {
    for (const InputError& notice : setup->loaded.notices) tell(notice.oneLine());
    Corpus corpus = readCorpus(std::move(discovery), *setup, rewriteFor ? rewriteFor(*setup) : Rewrite());
    tellOfUnusedNodePools(corpus, *setup->loaded.fleet);
    readings.push_back({std::move(setup), std::move(corpus)});
  };
  auto rest = std::make_unique<Setup>(options);
  rest->isOneOfSeveral = rest->spansEnvironments();
  Strings taken;
  std::set<std::string> reached;
  for (const DeclaredEnvironment& environment :
       rest->isOneOfSeveral ? std::span(rest->loaded.layout.environments) : std::span<DeclaredEnvironment>()) {
    Options own = options;
    own.policy.environment = environment.name;
    auto setup = std::make_unique<Setup>(own);
    setup->isOneOfSeveral = true;
    Discovery discovery = discover(*setup);
    for (const Input& input : discovery.inputs) std::ranges::move(input.reach(), std::inserter(reached, reached.end()));
    read(std::move(setup), std::move(discovery));
    taken.insert(taken.end(), environment.paths.begin(), environment.paths.end());
    reached.merge(readings.back().corpus.reached);
  }
  Discovery discovery = discover(*rest, taken);
  discovery.reached = std::move(reached);
  read(std::move(rest), std::move(discovery));
  return readings;
}

}  // namespace podberth
