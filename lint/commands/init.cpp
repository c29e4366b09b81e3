#include <fmt/format.h>

#include <map>
#include <set>

#include "lint/commands/commands.h"
#include "lint/input/corpus.h"
#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "lint/io/replace_file.h"
#include "lint/io/terminal.h"
#include "rules/document/write.h"
#include "rules/importers/import.h"
#include "rules/model/eviction.h"

namespace podberth {
namespace {

// What a repository says about its cluster.
struct Evidence {
  Strings poolFiles;
  Strings rivalPoolFiles;  // they describe pools of the same names, and so another cluster
  std::vector<Pool> pools;
  std::map<std::string, std::set<std::string>> dedications;  // a key that is both label and taint, with its values
  std::map<std::string, std::set<std::string>> podLabels;
  std::set<std::string> hints;

  void addPool(const Pool& pool) {
    pools.push_back(pool);
    const Labels labels = pool.commonLabels();
    for (const Taint& taint : pool.commonTaints()) {
      if (hasLabel(labels, taint.key, taint.value) && !spotLabels().contains(taint.key) && taint.key != kArchLabel)
        dedications[taint.key].insert(taint.value);
    }
  }

  void addPools(const std::string& path, const SourcePtr& source, bool isCertain) {
    try {
      const std::vector<Pool> found = importPools(source ? source : readFile(path)).pools;
      if (found.empty()) return;
      const auto isKnown = [&](const Pool& pool) {
        return std::ranges::find(pools, pool.name, &Pool::name) != pools.end();
      };
      const bool rival = std::ranges::any_of(found, isKnown);
      addUnique(rival ? rivalPoolFiles : poolFiles, path);
      if (rival) return;
      for (const Pool& pool : found) addPool(pool);
    } catch (const InputError& error) {
      if (isCertain) tell(error.oneLine());
    }
  }

  void addWorkload(const Workload& workload) {
    for (const Labels* labels : {&workload.labels, &workload.object->labels}) {
      for (const auto& [key, value] : *labels) podLabels[key].insert(value);
    }
    for (const Toleration& toleration : workload.declared->tolerations) {
      if (hasLabel(workload.labels, toleration.key, toleration.value))
        dedications[toleration.key].insert(toleration.value);
    }
    for (const auto& [key, value] : workload.evictionHints) hints.insert(key);
  }
};

Evidence gatherEvidence(const Setup& setup) {
  Discovery discovery = discover(setup);
  Evidence evidence;
  for (const Strings* files :
       std::initializer_list<const Strings*>{&setup.options.policy.poolFiles, &discovery.variableFiles}) {
    for (const std::string& path : *files) evidence.addPools(path, nullptr, true);
  }
  const Corpus corpus = readCorpus(std::move(discovery), setup);
  for (const Input& input : corpus.inputs) {
    const bool seen = contains(evidence.poolFiles, input.path);
    if (input.kind == Input::Kind::File && input.source && !seen) evidence.addPools(input.path, input.source, false);
  }
  std::vector<const Pool*> liveNodes;
  for (const auto& object : corpus.objects) {
    for (const Workload& workload : object->workloads) evidence.addWorkload(workload);
    if (object->as<Pool>() != nullptr && corpus.inputOf(*object).kind == Input::Kind::Cluster)
      liveNodes.push_back(object->as<Pool>());
  }
  if (!evidence.pools.empty()) return evidence;
  for (const Pool& pool : groupNodes(liveNodes)) evidence.addPool(pool);
  return evidence;
}

Strings profilesFor(const Evidence& evidence, const Options& options) {
  Strings profiles = options.policy.profiles;
  for (const std::string_view name : profileNames()) {
    const Policy profile = loadPolicy({.profiles = {std::string(name)}}, readFile).policy;
    const auto isFrom = [&](const Pool& pool) { return pool.shapes.front().provider == profile.provider; };
    const bool usesClasses = !profile.classes.empty() && (evidence.podLabels.contains(profile.classLabel) ||
                                                          evidence.dedications.contains(profile.classLabel));
    const bool usesProvider =
        profile.provider != Provider::None && !profile.autopilot && std::ranges::any_of(evidence.pools, isFrom);
    if (usesClasses || usesProvider) addUnique(profiles, std::string(name));
  }
  return profiles;
}

std::string section(const char* key, Value value) { return toYaml(Value::map({{key, std::move(value)}})); }

std::string classesSection(const Evidence& evidence, const Policy& inherited) {
  std::string label = inherited.classLabel;
  if (inherited.classes.empty() && !evidence.dedications.empty()) {
    label = std::ranges::max_element(evidence.dedications, {}, [](const auto& entry) {
              return entry.second.size();
            })->first;
  }
  Value classes = Value::map();
  if (const auto found = evidence.dedications.find(label);
      found != evidence.dedications.end() && !labelKeyFault(label)) {
    for (const std::string& name : found->second) {
      if (inherited.findClass(name) == nullptr && !name.empty() && !labelValueFault(name))
        classes.set(name, Value::map());
    }
  }
  const std::string intro =
      "\n# Class X runs on nodes labelled and tainted classLabel=X, and a pod claims it with that label.\n"
      "# A class may add `qos: Guaranteed`, `evictable: false`, `affinity: required` or `mayShare: [other]`.\n";
  if (classes.isEmpty())
    return inherited.classes.empty()
               ? intro + "# classLabel: example.com/class\n# classes:\n#   batch: {evictable: false}\n"
               : "";
  return intro + (label == inherited.classLabel ? "" : section("classLabel", label)) + section("classes", classes);
}

std::string autoscalerSection(const Evidence& evidence) {
  // Node groups beside Karpenter's pools may have the Cluster Autoscaler.
  const bool karpenter = !evidence.pools.empty() &&
                         std::ranges::all_of(evidence.pools, [](const Pool& pool) { return pool.kind == "NodePool"; });
  const std::string intro =
      "\n# Which eviction annotation counts: cluster-autoscaler, karpenter or none. Left out, either does.\n";
  if (karpenter) return intro + "autoscaler: karpenter\n";
  return intro + (evidence.hints.contains(std::string(kDoNotDisrupt)) ? "# autoscaler: karpenter\n"
                                                                      : "# autoscaler: cluster-autoscaler\n");
}

std::string poolsSection(const Evidence& evidence, const std::string& folder) {
  const auto entry = [&](const std::string& path) {
    return "  - from: " + inQuotes(tidy(fs::path(identityOf(path)).lexically_relative(identityOf(folder)))) + "\n";
  };
  std::string text =
      "\n# Every node pool of the cluster: one that is missing here makes its pods look unschedulable.\n";
  if (evidence.poolFiles.empty())
    return text + "# pools:\n#   - from: nodes.yaml   # kubectl get nodes -o yaml > nodes.yaml\n";
  text += "pools:\n";
  for (const std::string& path : evidence.poolFiles) text += entry(path);
  if (!evidence.rivalPoolFiles.empty()) text += "# These seem to describe other clusters; try one with --pools.\n";
  for (const std::string& path : evidence.rivalPoolFiles) text += "#" + entry(path);
  return text;
}

}  // namespace

Exit runInit(const Options& options, const InitOptions& own) {
  const bool toFile = own.output != "-";
  std::error_code error;
  if (toFile && !own.force && fs::exists(own.output, error)) {
    throw InputError({}, own.output + " exists already",
                     "pass --force to replace it, or `--output -` to print a new one");
  }
  // The files as they lie say enough, and rendering a large folder takes minutes.
  Options quick = options;
  quick.input.noRender = options.input.values.empty() && options.input.set.empty();
  const Setup setup(quick, Setup::Search::None);
  const Evidence evidence = gatherEvidence(setup);
  const Strings profiles = profilesFor(evidence, options);

  Value extends = Value::listOf(profiles);
  extends.style = Value::Style::Flow;
  std::string text = "# podberth's policy. Every key is optional; `podberth rules` lists the checks.\nversion: 1\n";
  text += fmt::format("\n# Built-in profiles ({}) or other policy files.\n", join(profileNames()));
  text += profiles.empty() ? "# extends: [aks]\n" : section("extends", extends);
  text += classesSection(evidence, loadPolicy({.profiles = profiles}, readFile).policy);
  text += autoscalerSection(evidence);
  text += poolsSection(evidence, toFile ? fs::path(own.output).parent_path().string() : ".");
  text +=
      "\n# To accept a finding, say why:\n# waivers:\n#   - {rule: toleration-blanket, match: {name: \"debug-.*\"}, "
      "reason: node debugging}\n";

  if (!toFile) {
    Terminal(stdout).write(text);
    return Exit::Clean;
  }
  replaceFile(own.output, text);
  tell(fmt::format("wrote {} with {}; read it over, then run `podberth lint`", own.output,
                   counted(evidence.poolFiles.empty() ? 0 : evidence.pools.size(), "node pool")));
  if (!evidence.poolFiles.empty()) {
    tell(fmt::format(
        "it takes {} for the whole cluster; if any pool is missing there, healthy pods will look unschedulable",
        joinSome(evidence.poolFiles)));
  }
  if (!evidence.rivalPoolFiles.empty())
    tell(fmt::format("it leaves out {}, for seeming to describe other clusters", joinSome(evidence.rivalPoolFiles)));
  return Exit::Clean;
}

}  // namespace podberth
