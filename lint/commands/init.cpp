#include <fmt/format.h>

#include <map>
#include <set>

#include "lint/commands/commands.h"
#include "lint/init/evidence.h"
#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "lint/io/replace_file.h"
#include "lint/io/terminal.h"
#include "lint/load/loaded_objects.h"
#include "rules/document/write.h"
#include "rules/importers/import.h"
#include "rules/model/eviction.h"

namespace podberth {
namespace {

Strings profilesFor(const Evidence& evidence, const Options& options) {
  Strings profiles = options.policy.profiles;
  for (const std::string_view name : profileNames()) {
    const Policy profile = loadPolicy({.profiles = {std::string(name)}}, readFile).policy;
    const auto isFrom = [&](const Pool& pool) { return pool.shapes.front().provider == profile.provider; };
    const bool usesClasses = !profile.classes.empty() && (evidence.podLabels.contains(profile.classLabel) ||
                                                          evidence.dedications.contains(profile.classLabel));
    const bool usesProvider = profile.autopilot
                                  ? evidence.autopilot
                                  : profile.provider != Provider::None && std::ranges::any_of(evidence.pools, isFrom);
    if (usesClasses || usesProvider) addUnique(profiles, std::string(name));
  }
  return profiles;
}

std::string section(const char* key, Value value) { return toYaml(Value::map({{key, std::move(value)}})); }

std::string classesSection(const Evidence& evidence, const Policy& inherited) {
  std::string label = inherited.classLabel;
  // A pool's label and taint make a class only where pods claim it by that label, and use the label for nothing else.
  auto claimed = evidence.dedications;
  std::erase_if(claimed, [&](const auto& entry) {
    const auto labels = evidence.podLabels.find(entry.first);
    const auto isClaimed = [&](const std::string& name) { return entry.second.contains(name); };
    return labels == evidence.podLabels.end() || !std::ranges::all_of(labels->second, isClaimed);
  });
  if (inherited.classes.empty() && !claimed.empty()) {
    label = std::ranges::max_element(claimed, {}, [](const auto& entry) { return entry.second.size(); })->first;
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
  const auto labelled = evidence.workloadsLabelled.find(label);
  const bool isOptional = inherited.classes.empty() &&
                          (labelled == evidence.workloadsLabelled.end() || labelled->second < evidence.workloads);
  return intro + (label == inherited.classLabel ? "" : section("classLabel", label)) + section("classes", classes) +
         (isOptional
              ? "# Some workloads have no class. Remove this if each should have one.\nrules: {class-missing: off}\n"
              : "");
}

std::string autoscalerSection(const Evidence& evidence) {
  // Node groups beside Karpenter's pools may have the Cluster Autoscaler.
  const bool karpenter = !evidence.pools.empty() && std::ranges::all_of(evidence.pools, [](const Pool& pool) {
    return pool.autoscaler == AutoscalerKind::Karpenter;
  });
  const std::string intro =
      "\n# Which eviction annotation counts: cluster-autoscaler, karpenter or none. Left out, either does.\n";
  if (karpenter) return intro + "autoscaler: karpenter\n";
  return intro + (evidence.hints.contains(std::string(kDoNotDisrupt)) ? "# autoscaler: karpenter\n"
                                                                      : "# autoscaler: cluster-autoscaler\n");
}

std::string seenFrom(const std::string& folder, const std::string& path) {
  return inQuotes(tidy(fs::path(identityOf(path)).lexically_relative(identityOf(folder))));
}

std::string environmentsSection(const Evidence& evidence, const std::string& folder) {
  std::string text =
      "\n# Each of these is judged as a cluster of its own, with its own `pools` if it has any.\nenvironments:\n";
  for (const auto& [name, environment] : evidence.environments) {
    Strings paths;
    for (const std::string& path : environment.paths) paths.push_back(seenFrom(folder, path));
    text += fmt::format("  - name: {}\n    paths: [{}]\n{}", inQuotes(name), join(paths),
                        environment.poolFiles.empty() ? "" : "    pools:\n");
    for (const std::string& path : environment.poolFiles)
      text += fmt::format("      - from: {}\n", seenFrom(folder, path));
  }
  return evidence.environments.empty() ? "" : text;
}

std::string budgetSection(const Evidence& evidence) {
  if (evidence.scalers < 2 || evidence.scaledPods <= Policy::kPodsWorthABudget) return "";
  return fmt::format(
      "\n# Your {} scalers can together reach {} pods. If they share licences, addresses or a database, set the "
      "limit.\n"
      "# budgets:\n#   - {{name: shared, match: {{namespace: \".*\"}}, maxPods: {}}}\n",
      evidence.scalers, evidence.scaledPods, Policy::kPodsWorthABudget);
}

std::string poolsSection(const Evidence& evidence, const std::string& folder) {
  const auto entry = [&](const std::string& path) { return "  - from: " + seenFrom(folder, path) + "\n"; };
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
  if (evidence.autopilot)
    text +=
        "\n# Without bursting, Autopilot lowers each limit to its request. Newer clusters have it.\n# autopilot: "
        "{bursting: true}\n";
  text += classesSection(evidence, loadPolicy({.profiles = profiles}, readFile).policy);
  text += autoscalerSection(evidence);
  const std::string folder = toFile ? fs::path(own.output).parent_path().string() : ".";
  text += poolsSection(evidence, folder) + environmentsSection(evidence, folder) + budgetSection(evidence);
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
