#include "rules/model/read_pod.h"

namespace podberth {
namespace {

Term readTerm(const Field& term) {
  return {readRequirements((*term)["matchExpressions"]), readRequirements((*term)["matchFields"]), term.path()};
}

void readAntiAffinity(const Field& terms, std::string_view inNamespace, Pod& pod) {
  for (const Field& field : terms.items()) {
    const Value& term = *field;
    const auto namespaces = LabelSelector::read(term["namespaceSelector"]);
    // Its name is the only label of a namespace that is known here.
    const auto picksByName = [name = std::string(inNamespace)](const Requirement& one) {
      return one.key == "kubernetes.io/metadata.name" && one.allows(&name);
    };
    const bool selected =
        namespaces ? std::ranges::all_of(namespaces->requirements, picksByName) : term["namespaces"].isEmpty();
    auto selector = LabelSelector::read(term["labelSelector"]);
    if (!selector || !term["mismatchLabelKeys"].isEmpty()) continue;
    if (!selected && !contains(term["namespaces"].strings(), inNamespace)) continue;
    pod.antiAffinity.push_back(
        {term["topologyKey"].text, std::move(*selector), term["matchLabelKeys"].strings(), field.path()});
  }
}

void readAffinity(const Field& affinity, std::string_view inNamespace, Pod& pod) {
  if (!affinity) return;
  const Field nodeAffinity = affinity["nodeAffinity"];
  if (const Field required = nodeAffinity[kRequired]) {
    pod.nodeAffinityPath = nodeAffinity.path();
    auto& terms = pod.required.emplace();
    for (const Field& term : required["nodeSelectorTerms"].items()) terms.push_back(readTerm(term));
  }
  for (const Field& entry : nodeAffinity[kPreferred].items()) {
    pod.preferred.push_back({readCount((*entry)["weight"]).value_or(0), readTerm(entry["preference"])});
  }
  if (!(*affinity)["podAffinity"][kRequired].isEmpty()) addUnique<std::string>(pod.unchecked, "required pod affinity");
  if (!(*affinity)["podAntiAffinity"][kRequired].isEmpty()) {
    addUnique<std::string>(pod.unchecked, "required pod anti-affinity");
    readAntiAffinity(affinity["podAntiAffinity"][kRequired], inNamespace, pod);
  }
}

void readTolerations(const Field& tolerations, Pod& pod) {
  for (const Field& toleration : tolerations.items()) pod.tolerations.push_back(Toleration::read(toleration));
}

void readVolumes(const Value& volumes, Pod& pod) {
  for (const Value& volume : volumes.items()) {
    const bool diskBacked = volume.has("emptyDir") && volume["emptyDir"]["medium"].text != "Memory";
    if (diskBacked || volume.has("hostPath")) pod.localVolumes.push_back(volume["name"].text);
    if (volume.has("persistentVolumeClaim") || volume.has("ephemeral")) {
      addUnique<std::string>(pod.unchecked, "where its volumes can attach");
    }
  }
}

void noteUnchecked(const PodLayers& layers, Pod& pod) {
  const auto binding = [](const Value& constraint) { return constraint["whenUnsatisfiable"].text == "DoNotSchedule"; };
  if (std::ranges::any_of(layers.field("topologySpreadConstraints")->items(), binding)) {
    pod.unchecked.emplace_back("topology spread constraints");
  }
  if (!layers.field("resourceClaims")->isEmpty()) pod.unchecked.emplace_back("resource claims");
  if (!layers.field("schedulingGates")->isEmpty()) pod.unchecked.emplace_back("scheduling gates");
  const Field scheduler = layers.field("schedulerName");
  if (!scheduler->text.empty() && scheduler->text != "default-scheduler") {
    pod.unchecked.push_back("the rules of scheduler " + scheduler->text);
  }
}

}  // namespace

Pod readPod(const PodLayers& layers, std::string_view inNamespace) {
  Pod pod;
  pod.specPath = layers.specOf(layers.bases.front()).path();
  const Field tolerations = layers.field("tolerations");
  pod.tolerationsPath = tolerations.path();
  readTolerations(tolerations, pod);
  const Field nodeSelector = layers.field("nodeSelector");
  pod.nodeSelectorPath = nodeSelector.path();
  pod.nodeSelector = readLabels(*nodeSelector);
  const Field affinity = layers.field("affinity");
  pod.nodeAffinityPath = affinity.path() / "nodeAffinity";
  readAffinity(affinity, inNamespace, pod);

  for (const Field& overlay : layers.overlays) {
    const Field spec = layers.specOf(overlay);
    readTolerations(spec["tolerations"], pod);
    for (const Value& label : (*spec)["nodeSelector"].members()) pod.nodeSelector[label.key] = label.text;
    readAffinity(spec["affinity"], inNamespace, pod);
  }

  pod.nodeName = layers.field("nodeName")->text;
  pod.runtimeClass = layers.field("runtimeClassName")->text;
  pod.priorityClass = layers.field("priorityClassName")->text;
  pod.graceSeconds = readCount(*layers.field("terminationGracePeriodSeconds")).value_or(kDefaultGraceSeconds);
  pod.hasDeadline = static_cast<bool>(layers.field("activeDeadlineSeconds"));
  readVolumes(*layers.field("volumes"), pod);
  noteUnchecked(layers, pod);
  readContainers(layers, pod);
  return pod;
}

}  // namespace podberth
