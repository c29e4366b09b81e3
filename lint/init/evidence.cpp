#include "lint/init/evidence.h"

#include "lint/load/loaded_objects.h"

namespace podberth {
namespace {

void addPool(const Pool& pool, Evidence& evidence) {
  evidence.pools.push_back(pool);
  const Labels labels = pool.commonLabels();
  for (const Taint& taint : pool.commonTaints()) {
    if (hasLabel(labels, taint.key, taint.value) && !spotLabels().contains(taint.key) && taint.key != kArchLabel)
      evidence.dedications[taint.key].insert(taint.value);
  }
}

// As a key, and not in a comment or a sentence.
bool hasAutopilotKey(std::string_view text) {
  constexpr std::string_view kPrefix = "autopilot.gke.io/";
  constexpr std::size_t kNear = 200;
  static const Pattern kBefore(R"((?s)(.*\n)?([^#\n]*[{,])?[ \t]*["']?)");
  static const Pattern kAfter(R"((?s)[\w.-]+["']?\s*:.*)");
  for (std::size_t at = text.find(kPrefix); at != std::string_view::npos; at = text.find(kPrefix, at + 1)) {
    if (kBefore.matches(text.substr(0, at).substr(at - std::min(at, kNear))) &&
        kAfter.matches(prefix(text.substr(at + kPrefix.size()), kNear)))
      return true;
  }
  return false;
}

void addWorkload(const Workload& workload, Evidence& evidence) {
  Labels labels = workload.labels;
  labels.insert(workload.object->labels.begin(), workload.object->labels.end());
  ++evidence.workloads;
  for (const auto& [key, value] : labels) {
    evidence.podLabels[key].insert(value);
    ++evidence.workloadsLabelled[key];
  }
  for (const Toleration& toleration : workload.declared->tolerations) {
    if (hasLabel(workload.labels, toleration.key, toleration.value))
      evidence.dedications[toleration.key].insert(toleration.value);
  }
  for (const auto& [key, value] : workload.evictionHints) evidence.hints.insert(key);
}

void addObject(const Object& object, std::set<std::string>& scalers, Evidence& evidence) {
  for (const Workload& workload : object.workloads) {
    if (!workload.partial) addWorkload(workload, evidence);
  }
  if (object.as<Pool>() != nullptr && object.name.starts_with("gk3-")) evidence.autopilot = true;
  const auto* scaler = object.as<Scaler>();
  if (scaler == nullptr || !scalers.insert(object.title()).second) return;
  ++evidence.scalers;
  evidence.scaledPods += scaler->most.value_or(0);
}

}  // namespace

Evidence gatherEvidence(const Setup& setup, const std::vector<FoundCluster>& clusters) {
  Evidence evidence;
  for (const FoundCluster& cluster : clusters) {
    for (const Pool& pool : cluster.pools) addPool(pool, evidence);
  }
  const LoadedObjects loaded = loadObjects(setup);
  for (const Input& input : loaded.inputs)
    evidence.autopilot = evidence.autopilot || (input.source && hasAutopilotKey(input.source->text));
  for (const LoadedObjects::NodePool& one : loaded.nodePools) {
    for (const Pool& pool : one.imported.pools) addPool(pool, evidence);
  }
  std::vector<const Pool*> liveNodes;
  std::set<std::string> scalers;
  for (const auto& object : loaded.objects) {
    addObject(*object, scalers, evidence);
    if (object->as<Pool>() != nullptr && loaded.inputOf(*object).kind == Input::Kind::Cluster)
      liveNodes.push_back(object->as<Pool>());
  }
  for (const Pool& pool : evidence.pools.empty() ? groupNodes(liveNodes) : std::vector<Pool>()) addPool(pool, evidence);
  return evidence;
}

}  // namespace podberth
