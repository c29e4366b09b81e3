#include "lint/init/policy_text.h"

#include <fmt/format.h>
#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "rules/document/write.h"
#include "rules/model/eviction.h"

namespace podberth {
namespace {

// Those for the classes in use, and for a cluster of this kind.
void addProfiles(const Evidence& evidence, Provider provider, bool isAutopilot, Strings& profiles) {
  for (const std::string_view name : profileNames()) {
    const Policy profile = loadPolicy({.profiles = {std::string(name)}}, readFile).policy;
    const bool usesClasses = !profile.classes.empty() && (evidence.podLabels.contains(profile.classLabel) ||
                                                          evidence.dedications.contains(profile.classLabel));
    const bool usesProvider =
        profile.autopilot ? isAutopilot : provider != Provider::None && profile.provider == provider;
    if (usesClasses || usesProvider) addUnique(profiles, std::string(name));
  }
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

std::string listSeenFrom(const std::string& folder, Strings paths) {
  for (std::string& path : paths) path = seenFrom(folder, path);
  return "[" + join(paths) + "]";
}

std::string poolEntries(const FoundCluster& cluster, const std::string& folder, const std::string& margin) {
  std::string text = margin + "pools:\n";
  for (const auto& [from, name, varFiles] : cluster.sources) {
    text += fmt::format("{}  - from: {}\n", margin, seenFrom(folder, from));
    if (!name.empty()) text += fmt::format("{}    cluster: {}\n", margin, inQuotes(name));
    if (!varFiles.empty()) text += fmt::format("{}    varFiles: {}\n", margin, listSeenFrom(folder, varFiles));
  }
  return text;
}

std::string environmentsSection(const Pairing& pairing, const std::string& folder) {
  if (pairing.environments.empty()) return "";
  std::string text = "\n# Each of these is judged as a cluster of its own, with its own `pools` if it has any.\n";
  if (!pairing.unpaired.empty())
    text +=
        "# Nothing tells which cluster runs the following, so they are judged without pools. Add each to its "
        "`paths`.\n";
  for (const std::string& path : pairing.unpaired) text += "#   " + seenFrom(folder, path) + "\n";
  text += "environments:\n";
  std::map<std::pair<Provider, bool>, Strings> profiles;
  for (const auto& [name, paths, charts, helmfile, cluster, isGuess] : pairing.environments) {
    text += fmt::format("  - name: {}\n", inQuotes(name));
    if (!paths.empty()) text += fmt::format("    paths: {}\n", listSeenFrom(folder, paths));
    if (!helmfile.empty()) text += fmt::format("    helmfile: {{environment: {}}}\n", inQuotes(helmfile));
    if (!charts.empty()) text += "    charts:\n";
    for (const auto& [path, values] : charts)
      text += fmt::format("      - {{path: {}, values: {}}}\n", seenFrom(folder, path), listSeenFrom(folder, {values}));
    if (cluster == nullptr && pairing.onlyCluster == nullptr)
      text += "    # No pools were found for it. Add `pools: [{from: FILE}]`.\n";
    if (cluster == nullptr) continue;
    const auto [own, isNew] = profiles.try_emplace({cluster->provider, cluster->isAutopilot});
    if (isNew) addProfiles({}, cluster->provider, cluster->isAutopilot, own->second);
    if (!own->second.empty()) text += fmt::format("    extends: [{}]\n", join(own->second));
    if (!cluster->pools.empty()) text += poolEntries(*cluster, folder, "    ");
    if (isGuess) text += "    allPools: false   # the paths are a guess; remove this line once you have checked them\n";
  }
  return text;
}

std::string budgetSection(const Evidence& evidence) {
  if (evidence.scalers < 2 || evidence.scaledPods <= Policy::kPodsWorthABudget) return "";
  return fmt::format(
      "\n# Your {} scalers can together reach {} pods. If they share licences, addresses or a database, set the "
      "limit.\n"
      "# budgets:\n#   - {{name: shared, match: {{namespace: \".*\"}}, maxPods: {}}}\n",
      evidence.scalers, evidence.scaledPods, Policy::kPodsWorthABudget);
}

std::string poolsSection(const Pairing& pairing, const std::string& folder) {
  if (std::ranges::any_of(pairing.environments, &FoundEnvironment::cluster)) return "";
  const std::string intro =
      "\n# Every node pool of the cluster: one that is missing here makes its pods look unschedulable.\n";
  if (pairing.onlyCluster == nullptr || pairing.onlyCluster->pools.empty())
    return intro + "# pools:\n#   - from: nodes.yaml   # kubectl get nodes -o yaml > nodes.yaml\n";
  return intro + poolEntries(*pairing.onlyCluster, folder, "");
}

}  // namespace

std::string policyText(const Evidence& evidence, const Pairing& pairing, const Strings& fixtures, Strings profiles,
                       const std::string& folder) {
  const bool areSeveral = std::ranges::any_of(pairing.environments, &FoundEnvironment::cluster);
  const bool isAutopilot =
      !areSeveral && (evidence.autopilot || (pairing.onlyCluster != nullptr && pairing.onlyCluster->isAutopilot));
  addProfiles(evidence,
              areSeveral || evidence.pools.empty() ? Provider::None : evidence.pools.front().shapes.front().provider,
              isAutopilot, profiles);
  Value extends = Value::listOf(profiles);
  extends.style = Value::Style::Flow;
  std::string text = "# podberth's policy. Every key is optional; `podberth rules` lists the checks.\nversion: 1\n";
  text += fmt::format("\n# Built-in profiles ({}) or other policy files.\n", join(profileNames()));
  text += profiles.empty() ? "# extends: [aks]\n" : section("extends", extends);
  if (isAutopilot)
    text +=
        "\n# Without bursting, Autopilot lowers each limit to its request. Newer clusters have it.\n# autopilot: "
        "{bursting: true}\n";
  text += classesSection(evidence, loadPolicy({.profiles = profiles}, readFile).policy);
  text += autoscalerSection(evidence);
  text += poolsSection(pairing, folder) + environmentsSection(pairing, folder) + budgetSection(evidence);
  if (!fixtures.empty()) text += "\n# These seem to hold test data.\nexclude: " + listSeenFrom(folder, fixtures) + "\n";
  text +=
      "\n# To accept a finding, say why:\n# waivers:\n#   - {rule: toleration-blanket, match: {name: \"debug-.*\"}, "
      "reason: node debugging}\n";

  return text;
}

}  // namespace podberth
