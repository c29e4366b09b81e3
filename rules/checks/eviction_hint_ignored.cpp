#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"
#include "rules/model/eviction.h"

namespace podberth {
namespace {

struct IgnoredHint {
  std::string why;
  std::string remedy;
  Edits edits;
};

Edits moving(const Field& hint, const Path& to, const Workload& workload, std::string_view key) {
  if (workload.evictionHints.contains(key)) return {};
  return {Edit::set(to / key, hint->text), Edit::remove(hint.path())};
}

std::optional<IgnoredHint> wrongValue(const Field& hint, const Workload& workload) {
  const std::string& value = hint->text;
  const std::string lower = lowercase(trim(value));
  const bool mistyped = lower == "true" || lower == "false";
  if (hint->key == kSafeToEvict && value != "true" && value != "false" && value != "on-completion") {
    return IgnoredHint{fmt::format("{} is no value that the Cluster Autoscaler knows", inQuotes(value)),
                       R"(write exactly "true", "false" or "on-completion")",
                       mistyped ? Edits{Edit::set(hint.path(), lower)} : Edits()};
  }
  if (hint->key == kDoNotDisrupt && value != "true" && value != "false" && !secondsIn(value)) {
    return IgnoredHint{fmt::format("{} is no value that Karpenter knows", inQuotes(value)),
                       R"(write exactly "true", or a duration such as "2h")",
                       mistyped ? Edits{Edit::set(hint.path(), lower)} : Edits()};
  }
  if (hint->key == kDeschedulerEvict && lower == "false") {
    return IgnoredHint{"the descheduler tests only for its presence, so \"false\" makes the pod evictable",
                       "remove it",
                       {Edit::remove(hint.path())}};
  }
  if (hint->key != kSafeLocalVolumes) return std::nullopt;
  for (const std::string_view name : split(value, ',')) {
    if (name != trim(name) && contains(workload.declared->localVolumes, trim(name))) {
      return IgnoredHint{fmt::format("the list is not trimmed, so {} names no volume", inQuotes(name)),
                         "remove the spaces"};
    }
    if (const auto meant =
            nearest(name, {workload.declared->localVolumes.begin(), workload.declared->localVolumes.end()});
        meant && !contains(split(value, ','), *meant) && !contains(workload.declared->localVolumes, name)) {
      return IgnoredHint{fmt::format("{} names no local volume", inQuotes(name)),
                         fmt::format("did you mean {}?", *meant)};
    }
  }
  return std::nullopt;
}

std::optional<IgnoredHint> wrongAudience(const Field& hint, const Workload& workload, AutoscalerKind autoscaler) {
  const bool forKarpenter = hint->key == kDoNotDisrupt;
  if (!forKarpenter && hint->key != kSafeToEvict) return std::nullopt;
  if (workload.isDaemon() && !forKarpenter && hint->text == "false") {
    return IgnoredHint{"a DaemonSet pod never holds its node", "remove it"};
  }
  if (autoscaler == AutoscalerKind::None) return IgnoredHint{"this cluster runs no node autoscaler", "remove it"};
  // A manifest that is meant for several clusters may well carry both.
  const Annotation obeyed = protectionFrom(autoscaler);
  if (autoscaler == AutoscalerKind::Unspecified || hint->key == obeyed.key ||
      workload.evictionHints.contains(obeyed.key))
    return std::nullopt;
  const bool protects = forKarpenter ? holdsAgainstKarpenter(workload.evictionHints)
                                     : holdsAgainstClusterAutoscaler(workload.evictionHints);
  return IgnoredHint{
      fmt::format("this cluster runs {}, which ignores it", forKarpenter ? "the Cluster Autoscaler" : "Karpenter"),
      protects ? "add " + obeyed.text() : "remove it",
      protects ? Edits{Edit::set(hint.path().parent() / obeyed.key, obeyed.value)} : Edits()};
}

std::optional<IgnoredHint> faultOfAnnotation(const Field& hint, const Workload& workload, const Policy& policy) {
  const Path annotations = hint.path().parent();
  if (hint->key == kDoNotEvict) {
    if (workload.evictionHints.contains(kDoNotDisrupt)) return std::nullopt;
    return IgnoredHint{"Karpenter v1 dropped that key", fmt::format("use {}", kDoNotDisrupt),
                       moving(hint, annotations, workload, kDoNotDisrupt)};
  }
  if (contains(evictionKeys(), hint->key)) {
    auto fault = wrongValue(hint, workload);
    return fault ? fault : wrongAudience(hint, workload, policy.autoscaler);
  }
  auto meant = nearest(hint->key, evictionKeys());
  for (const std::string_view key : {kSafeToEvict, kDoNotDisrupt}) {
    const std::string_view name = key.substr(key.find('/') + 1);
    const bool sameFamily = mentions(hint->key, "autoscal") || mentions(hint->key, "karpenter");
    if (hint->key == name || (sameFamily && hint->key.ends_with(name))) meant = key;
  }
  if (!meant) return std::nullopt;
  return IgnoredHint{"no autoscaler knows that key", fmt::format("did you mean {}?", *meant),
                     moving(hint, annotations, workload, *meant)};
}

void reportHint(Reporter& reporter, const Workload& workload, const Field& hint, IgnoredHint fault) {
  reporter
      .report(workload, hint.path(), fmt::format("has {}, which will not do what it says: {}", hint->key, fault.why))
      .advise(std::move(fault.remedy))
      .withFix(Safety::Unsafe, std::move(fault.edits))
      .variant = hint->key;
}

void checkStrayHints(const Field& map, const char* why, const Workload& workload, Reporter& reporter) {
  for (const Value& hint : map->members()) {
    if (!contains(evictionKeys(), hint.key) || hasLabel(workload.evictionHints, hint.key, hint.text)) continue;
    const Field field = map[hint.key];
    reportHint(reporter, workload, field,
               {why, "move it to the pod template's annotations",
                moving(field, workload.metadataPath / "annotations", workload, hint.key)});
  }
}

void checkEvictionHints(const ObjectTree& tree, Reporter& reporter) {
  const Field root(*tree.root);
  if (const Field hint = root["metadata"]["annotations"][kSafeToEvict]; hint && tree.object->kind == "Node") {
    reporter.report(*tree.object, hint.path(), fmt::format("has {}, which is read only on pods", kSafeToEvict))
        .advise(R"(to keep the node, annotate it cluster-autoscaler.kubernetes.io/scale-down-disabled: "true")");
  }
  for (std::size_t i = 0; i < tree.layers.size(); ++i) {
    const PodLayers& layers = tree.layers[i];
    const Workload& workload = tree.object->workloads[i];
    for (const Field& layer : layers.all()) {
      for (const Field& metadata : layers.metadataOf(layer)) {
        checkStrayHints(metadata["labels"], "it is a label, and only the annotation is read", workload, reporter);
        for (const Field& hint : metadata["annotations"].members()) {
          if (!hint->isString() || (tree.placeholders && isPlaceholder(hint->text))) continue;
          if (auto fault = faultOfAnnotation(hint, workload, reporter.policy))
            reportHint(reporter, workload, hint, std::move(*fault));
        }
      }
    }
    // Some operators copy their object's annotations to the pods; Kubernetes' controllers and KEDA do not.
    if (workload.path.isRoot() || (!layers.site->isBuiltIn() && tree.object->as<Scaler>() == nullptr)) continue;
    for (const Field& metadata : {root["metadata"], root["spec"]["jobTemplate"]["metadata"]}) {
      for (const char* map : {"annotations", "labels"})
        checkStrayHints(metadata[map], "it sits on the controller, and never reaches the pods", workload, reporter);
    }
  }
}

}  // namespace

const Rule kEvictionHintIgnored{
    .id = "eviction-hint-ignored",
    .severity = Severity::Warning,
    .summary = "An eviction annotation has no effect.",
    .explanation =
        "It is on the controller and not the pod, is a label, has a misspelt or removed key or a value that is not "
        "understood, is on a DaemonSet, or is meant for an autoscaler that this cluster does not run. The fix is "
        "unsafe because it brings a dormant annotation to life.",
    .remedy = "Put the annotation that your autoscaler reads on the pod template, spelt exactly.",
    .example = R"(
# app.yaml
  apiVersion: batch/v1
  kind: Job
  metadata:
    name: app
-   annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
  spec:
    template:
+     metadata:
+       annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}
      spec:
        restartPolicy: Never
        containers: [{name: app, image: app}]
)",
    .fixes = Rule::Fixes::Unsafe,
    .onTree = checkEvictionHints,
};

}  // namespace podberth
