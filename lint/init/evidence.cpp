#include "lint/init/evidence.h"

#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "lint/io/terminal.h"
#include "lint/load/loaded_objects.h"
#include "rules/importers/import.h"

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

void addPools(const std::string& path, const std::function<std::vector<Pool>()>& read, bool isCertain,
              Evidence& evidence) {
  try {
    const std::vector<Pool> found = read();
    if (found.empty()) return;
    const auto isKnown = [&](const Pool& pool) {
      return std::ranges::find(evidence.pools, pool.name, &Pool::name) != evidence.pools.end();
    };
    const bool rival = std::ranges::any_of(found, isKnown);
    addUnique(rival ? evidence.rivalPoolFiles : evidence.poolFiles, path);
    if (rival) return;
    for (const Pool& pool : found) addPool(pool, evidence);
  } catch (const InputError& error) {
    if (isCertain) tell(error.oneLine());
  }
}

std::vector<Pool> poolsAt(const std::string& folder) { return loadPolicyFiles({.poolFiles = {folder}}).fleet->pools(); }

void addTerraform(const Strings& files, Evidence& evidence) {
  static const Pattern kAutopilot(R"((?s).*\n\s*enable_autopilot\s*=\s*true.*)");
  std::set<std::string> folders;
  for (const std::string& file : files) {
    // A module has no pools of its own until something calls it.
    if (!mentions("/" + file, "/modules/")) folders.insert(tidy(fs::path(file).parent_path()));
    evidence.autopilot = evidence.autopilot || (isFile(file) && kAutopilot.matches(readBytes(file)));
  }
  const auto isCovered = [&](const std::string& folder) {
    return std::ranges::any_of(evidence.poolFiles,
                               [&](const std::string& file) { return tidy(fs::path(file).parent_path()) == folder; });
  };
  // What is in a hidden folder, such as .github, is least likely to be the real cluster.
  Strings likeliestFirst(folders.begin(), folders.end());
  std::ranges::stable_partition(
      likeliestFirst, [](const std::string& folder) { return folder == "." || !mentions("/" + folder, "/."); });
  for (const std::string& folder : likeliestFirst) {
    if (!isCovered(folder)) addPools(folder, [&] { return poolsAt(folder); }, false, evidence);
  }
}

// Terraform beside the pool files, which has no pools itself, may still have Fargate profiles.
void addOtherCapacity(const Strings& terraformFiles, Evidence& evidence) {
  if (evidence.poolFiles.empty()) return;
  const std::string first = evidence.poolFiles.front();
  if (isFolder(first) || mentions(first, ".tfvars")) return;
  std::set<std::string> folders;
  for (const std::string& file : terraformFiles) folders.insert(tidy(fs::path(file).parent_path()));
  for (const std::string& folder : folders) {
    if (contains(evidence.poolFiles, folder) || contains(evidence.rivalPoolFiles, folder) ||
        !isWithin(identityOf(first), identityOf(folder)))
      continue;
    try {
      const FleetPtr both = loadPolicyFiles({.poolFiles = {folder, first}}).fleet;
      const auto selectsPods = [](const OtherCapacity& one) { return !one.takes.empty(); };
      if (std::ranges::any_of(both->others(), selectsPods)) evidence.poolFiles.push_back(folder);
    } catch (const InputError&) {
      continue;
    }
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

// From folders such as clusters/prod and apps/overlays/dev.
void addEnvironmentOf(const fs::path& file, Evidence& evidence) {
  static const Pattern kParent("clusters|environments|envs|overlays");
  static const Pattern kStage(
      "(.*[-_])?(dev|development|test|testing|qa|uat|stage|staging|preprod|prod|production|sandbox)([-_].*)?");
  fs::path folder;
  for (const fs::path& step : file.parent_path()) {
    const std::string parent = folder.filename().string();
    folder /= step;
    if (!kParent.matches(parent) || !kStage.matches(step.string())) continue;
    addUnique(evidence.environments[step.string()].paths, folder.string());
    return;
  }
}

// A pool file belongs to the environment that its path names.
void sharePoolsOut(Evidence& evidence) {
  if (evidence.environments.size() < 2) evidence.environments.clear();
  for (auto& [name, environment] : evidence.environments) {
    const auto claim = [&, &own = name, &files = environment.poolFiles](const std::string& path) {
      std::string words = "/" + path + "/";
      std::ranges::replace(words, '.', '/');
      if (!mentions(words, "/" + own + "/")) return false;
      files.push_back(path);
      return true;
    };
    std::erase_if(evidence.poolFiles, claim);
    std::erase_if(evidence.rivalPoolFiles, claim);
  }
}

}  // namespace

Evidence gatherEvidence(const Setup& setup) {
  Discovery discovery = discover(setup);
  Evidence evidence;
  for (const std::string& path : setup.options.policy.poolFiles)
    addPools(path, [&] { return poolsAt(path); }, true, evidence);
  for (const std::string& path : discovery.variableFiles)
    addPools(path, [&] { return importPools(readFile(path)).pools; }, true, evidence);
  addTerraform(discovery.terraformFiles, evidence);
  for (const std::string& path :
       discovery.skipped.contains(SkipReason::Fragment) ? discovery.skipped.at(SkipReason::Fragment) : Strings())
    addEnvironmentOf(path, evidence);

  const Strings terraformFiles = discovery.terraformFiles;
  const LoadedObjects loaded = loadObjects(std::move(discovery), setup);
  for (const Input& input : loaded.inputs) {
    if (!input.source) continue;
    evidence.autopilot = evidence.autopilot || hasAutopilotKey(input.source->text);
    if (input.kind != Input::Kind::File) continue;
    addEnvironmentOf(input.path, evidence);
    if (!contains(evidence.poolFiles, input.path))
      addPools(input.path, [&] { return importPools(input.source).pools; }, false, evidence);
  }
  std::vector<const Pool*> liveNodes;
  std::set<std::string> scalers;
  for (const auto& object : loaded.objects) {
    addObject(*object, scalers, evidence);
    if (object->as<Pool>() != nullptr && loaded.inputOf(*object).kind == Input::Kind::Cluster)
      liveNodes.push_back(object->as<Pool>());
  }
  for (const Pool& pool : evidence.pools.empty() ? groupNodes(liveNodes) : std::vector<Pool>()) addPool(pool, evidence);
  addOtherCapacity(terraformFiles, evidence);
  sharePoolsOut(evidence);
  return evidence;
}

}  // namespace podberth
