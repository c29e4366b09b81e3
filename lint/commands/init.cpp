#include <fmt/format.h>
#include <chrono>
#include "lint/commands/commands.h"
#include "lint/init/policy_text.h"
#include "lint/io/replace_file.h"
#include "lint/io/terminal.h"
#include "lint/load/environments.h"
#include "lint/run/verdict.h"

namespace podberth {

namespace {

// Its pools, the workloads that are judged, what is not, and the step that would help most.
Strings coverageOf(const Options& options) {
  const Setup setup(options);
  const LoadedObjects loaded = loadObjects(setup);
  Environments environments(loaded, setup);
  const std::size_t pools = environments.evaluate(environments.all().front())->fleet().pools().size();
  std::size_t workloads = 0;
  for (const auto& object : loaded.objects) workloads += object->workloads.size();
  std::map<std::string, std::size_t> remedies;
  for (const Unjudged& one : loaded.unjudged) ++remedies[one.remedy];
  std::string step = "make `podberth diff` a required check";
  if (!remedies.empty())
    step = std::ranges::max_element(remedies, {}, [](const auto& one) { return one.second; })->first;
  if (!loaded.faults.empty()) step = "see what `podberth lint` cannot read";
  if (pools == 0 && !setup.policy().autopilot) step = "list its node pools under `pools`";
  if (workloads == 0 && remedies.empty()) step = "list its manifests under `paths`, or its charts under `charts`";
  return {std::to_string(pools), std::to_string(workloads),
          std::to_string(countUnjudged(loaded) + loaded.faults.size()), step};
}

void writeCoverage(Options options, const Pairing& pairing) {
  // A repository may install hundreds of charts in each of dozens of clusters.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(15);
  Strings names;
  std::ranges::transform(pairing.environments, std::back_inserter(names), &FoundEnvironment::name);
  if (names.empty()) names.emplace_back();
  std::size_t width = std::string_view("environment").size();
  for (const std::string& name : names) width = std::max(width, name.size());
  const Terminal out(stdout, options.output.colour);
  const auto line = [&](std::string_view name, const Strings& row) {
    out.line(
        printable(fmt::format("{:{}}   {:>5}   {:>6}   {:>10}   {}", name, width, row[0], row[1], row[2], row[3])));
  };
  line("environment", {"pools", "judged", "not judged", "next step"});
  for (const std::string& name : names) {
    options.policy.environment = name;
    Strings row{"-", "-", "-", "not counted, to save time; run `podberth lint --environment " + name + "`"};
    try {
      if (std::chrono::steady_clock::now() < deadline) row = coverageOf(options);
    } catch (const InputError& fault) {
      row.back() = fault.oneLine();
    }
    line(name.empty() ? "(all)" : name, row);
  }
  if (!pairing.unpaired.empty())
    line("(none)", {"0", "-", "-", "add each of these to its environment: " + joinSome(pairing.unpaired, 3)});
}

}  // namespace

Exit runInit(const Options& options, const InitOptions& own) {
  const bool toFile = own.output != "-";
  std::error_code error;
  if (toFile && !own.force && fs::exists(own.output, error)) {
    throw InputError({}, own.output + " exists already",
                     "pass --force to replace it, or `--output -` to print a new one");
  }
  const Strings& paths = options.input.paths;
  const Repository repository =
      readRepository(paths.empty() && !options.input.cluster ? Strings{"."} : paths, Boundary(options));
  const std::vector<FoundCluster> clusters = findClusters(repository, options);
  const Pairing pairing(repository, clusters);
  // The files as they lie say enough about classes, and rendering a large folder takes minutes.
  Options quick = options;
  quick.input.noRender = options.input.values.empty() && options.input.set.empty();
  const Evidence evidence = gatherEvidence(Setup(quick, Setup::Search::None), clusters);
  const std::string text = policyText(evidence, pairing, repository.fixtures, options.policy.profiles,
                                      toFile ? fs::path(own.output).parent_path().string() : ".");
  if (!toFile) {
    Terminal(stdout).write(text);
    return Exit::Clean;
  }
  replaceFile(own.output, text);
  tell(fmt::format("wrote {}; read it over, since a pool that is missing there makes healthy pods look unschedulable",
                   own.output));
  Options written = options;
  written.policy = {.config = own.output};
  if (!options.input.cluster && !contains(paths, "-")) writeCoverage(written, pairing);
  return Exit::Clean;
}

}  // namespace podberth
