#include "lint/init/clusters.h"

#include <algorithm>
#include "lint/io/files.h"
#include "lint/io/parallel.h"
#include "lint/io/paths.h"
#include "lint/io/terminal.h"
#include "rules/importers/import.h"
#include "rules/importers/terraform/source.h"

namespace podberth {

namespace {

using Clusters = std::vector<FoundCluster>;

bool saysNothing(std::string_view name) {
  static const Pattern kUsual(
      R"((?i)|\.|\.\.|this|main|primary|default|cluster|clusters|eks|gke|aks|k8s|kubernetes|terraform|tf|infra|iac|modules|us|eu|.*[^\w.-].*)");
  return kUsual.matches(name);
}

// The nearest step of the path that tells it from others.
std::string nameFrom(fs::path path) {
  if (!isFolder(path)) path.replace_filename(std::string(split(path.filename().native(), '.').front()));
  while (path.has_relative_path() && saysNothing(path.filename().native())) path = path.parent_path();
  return path.has_relative_path() ? path.filename().string() : "cluster";
}

Clusters clustersIn(const FoundCluster::PoolSource& source, const std::vector<Pool>& pools,
                    std::vector<DeclaredCluster> declared) {
  if (declared.empty() && !pools.empty()) declared.emplace_back();
  const std::string& file = source.varFiles.empty() ? source.from : source.varFiles.back();
  Clusters clusters;
  for (const DeclaredCluster& one : declared) {
    FoundCluster cluster{
        .declaredName = one.name, .sources = {source}, .provider = one.provider, .isAutopilot = one.isAutopilot};
    const bool isAlone = declared.size() == 1;
    if (!isAlone) cluster.sources.front().cluster = one.name;
    std::ranges::copy_if(pools, std::back_inserter(cluster.pools),
                         [&](const Pool& pool) { return isAlone || pool.cluster == one.name; });
    if (cluster.provider == Provider::None && !cluster.pools.empty())
      cluster.provider = cluster.pools.front().shapes.front().provider;
    const bool goesByFile = saysNothing(one.name) || one.name == one.resourceName || !source.varFiles.empty();
    cluster.name = isAlone && goesByFile ? nameFrom(file) : one.name;
    if (!isAlone && !source.varFiles.empty()) cluster.name = nameFrom(file) + "-" + one.name;
    cluster.words = wordsOf(one.name + " " + file + " " + source.from);
    cluster.stage = stageOf(wordsOf(file));
    if (cluster.stage.empty()) cluster.stage = stageOf(wordsOf(one.name));
    clusters.push_back(std::move(cluster));
  }
  return clusters;
}

Clusters clustersInFile(const std::string& path, bool isCertain, const Boundary& boundary) {
  try {
    const LoadedPolicy loaded = loadPolicyFiles({.poolFiles = {path}}, boundary);
    std::vector<Pool> pools = loaded.fleet->pools();
    // Karpenter's are met among the manifests, in whichever cluster installs them.
    if (!isCertain) std::erase_if(pools, [](const Pool& pool) { return pool.autoscaler == AutoscalerKind::Karpenter; });
    return clustersIn({path}, pools, loaded.clusters);
  } catch (const InputError& error) {
    if (isCertain) tell(error.oneLine());
    return {};
  }
}

bool holdsPools(const std::string& path) {
  try {
    return !importPools(readFile(path)).pools.empty();
  } catch (const InputError&) {
    return false;
  }
}

TerraformSurvey surveyOf(const std::string& folder, const Strings& varFiles, const Boundary& boundary) {
  try {
    return surveyTerraform(
        {.path = folder, .varFiles = varFiles}, [&](const std::string& path) { return boundary.read(path); },
        [&](const std::string& path) { return boundary.list(path); });
  } catch (const InputError& error) {
    tell(error.oneLine());
    return {};
  }
}

// Each set of tfvars files that the root may be applied with. A file belongs to the nearest root above or beside it.
std::vector<Strings> varFileSetsOf(const std::string& root, const std::set<std::string>& roots, const Strings& files) {
  static const Pattern kNoEnvironment(
      R"((?i)(.*/)?(terraform\.tfvars|[^/]*\.auto\.tfvars)(\.json)?|.*(secret|backend|example|sample|template|credential).*)");
  static const Pattern kShared(R"((?i)(.*/)?(common|shared|globals?|defaults?|base)\.[^/]*)");
  Strings shared;
  std::vector<Strings> sets;
  for (const std::string& file : files) {
    const fs::path own = fs::path(file).parent_path();
    const bool isLoadedAnyway = roots.contains(tidy(own)) || !file.ends_with("/terraform.tfvars");
    if (kNoEnvironment.matches(isLoadedAnyway ? file : own.string())) continue;
    fs::path above = identityOf(own);
    const auto isBelow = [&](const std::string& one) { return isWithin(identityOf(one), above); };
    while (above.has_relative_path() && std::ranges::none_of(roots, isBelow)) above = above.parent_path();
    const bool isRoot = std::ranges::any_of(roots, [&](const std::string& one) { return identityOf(one) == above; });
    if (isRoot ? identityOf(root) != above : fs::path(identityOf(root)).parent_path() != above) continue;
    (kShared.matches(file) ? shared : sets.emplace_back()).push_back(file);
  }
  if (sets.empty()) sets.emplace_back();
  for (Strings& set : sets) set.insert(set.begin(), shared.begin(), shared.end());
  return sets;
}

Clusters clustersInTerraform(const Repository& repository, const Strings& variableFiles) {
  const Strings folders(repository.terraformFolders.begin(), repository.terraformFolders.end());
  std::vector<TerraformSurvey> surveys(folders.size());
  forEachInParallel(folders.size(), "read", "Terraform folders",
                    [&](std::size_t i) { surveys[i] = surveyOf(folders[i], {}, repository.boundary); });
  std::set<std::string> called;
  for (const TerraformSurvey& survey : surveys)
    std::ranges::transform(survey.localModules, std::inserter(called, called.end()), identityOf);
  std::set<std::string> roots;
  for (std::size_t i = 0; i < folders.size(); ++i) {
    // A module has no pools of its own until something calls it.
    const bool isModule = called.contains(identityOf(folders[i])) ||
                          (surveys[i].kind == TerraformSurvey::Kind::Module && mentions("/" + folders[i], "/modules/"));
    if (surveys[i].kind != TerraformSurvey::Kind::None && !isModule) roots.insert(folders[i]);
  }
  Clusters clusters;
  for (std::size_t i = 0; i < folders.size(); ++i) {
    if (!roots.contains(folders[i])) continue;
    for (const Strings& varFiles : varFileSetsOf(folders[i], roots, variableFiles)) {
      const ImportedPools imported =
          (varFiles.empty() ? surveys[i] : surveyOf(folders[i], varFiles, repository.boundary)).imported;
      std::ranges::move(clustersIn({folders[i], "", varFiles}, imported.pools, imported.clusters),
                        std::back_inserter(clusters));
    }
  }
  return clusters;
}

// A cluster's pools may be spread over files. Two are one only if they say so, or if neither says anything else.
bool areOneCluster(const FoundCluster& left, const FoundCluster& right) {
  const auto isInRight = [&](const Pool& pool) { return std::ranges::count(right.pools, pool.name, &Pool::name) > 0; };
  const fs::path from = left.sources.front().from;
  const bool areSiblings = !isFolder(from) && from.parent_path() == fs::path(right.sources.front().from).parent_path();
  return left.declaredName == right.declaredName && (areSiblings || !saysNothing(left.declaredName)) &&
         left.provider == right.provider && left.stage == right.stage && from != right.sources.front().from &&
         std::ranges::none_of(left.pools, isInRight);
}

void absorb(FoundCluster& cluster, FoundCluster more) {
  if (cluster.pools.empty()) cluster.sources.clear();
  if (!more.pools.empty() || cluster.sources.empty())
    std::ranges::move(more.sources, std::back_inserter(cluster.sources));
  std::ranges::move(more.pools, std::back_inserter(cluster.pools));
  cluster.words.merge(more.words);
}

}  // namespace

std::vector<FoundCluster> findClusters(const Repository& repository, const Options& options) {
  Clusters found;
  const auto add = [&](Clusters more) { std::ranges::move(more, std::back_inserter(found)); };
  for (const std::string& path : options.policy.poolFiles) add(clustersInFile(path, true, repository.boundary));
  const bool areNamed = !found.empty();
  if (!areNamed) {
    // The variables of some installers are pool files by themselves.
    Strings variableFiles = repository.variableFiles;
    const auto own = std::ranges::stable_partition(variableFiles, std::not_fn(holdsPools));
    for (const std::string& path : own) add(clustersInFile(path, true, repository.boundary));
    for (FoundCluster& cluster : clustersInTerraform(repository, {variableFiles.begin(), own.begin()})) {
      const auto isInIt = [&](const std::string& path) {
        return tidy(fs::path(path).parent_path()) == cluster.sources.front().from;
      };
      if (std::ranges::none_of(own, isInIt)) found.push_back(std::move(cluster));
    }
    Strings files;
    for (const Repository::Part& part : repository.parts) {
      if (isFile(part.path) &&
          (part.text.starts_with("pools:") || mentions(part.text, "\npools:") || holdsPools(part.path)))
        files.push_back(part.path);
    }
    std::ranges::copy_if(repository.jsonnetFiles, std::back_inserter(files),
                         [&](const std::string& path) { return mentions(path + repository.textOf(path), "eksctl"); });
    std::vector<Clusters> inFiles(files.size());
    forEachInParallel(files.size(), "read", "pool files",
                      [&](std::size_t i) { inFiles[i] = clustersInFile(files[i], false, repository.boundary); });
    std::ranges::for_each(inFiles, add);
  }
  Clusters clusters;
  for (FoundCluster& one : found) {
    const auto same = std::ranges::find_if(clusters, [&](const FoundCluster& other) {
      return (areNamed && one.sources.front().cluster.empty()) || areOneCluster(other, one);
    });
    if (same == clusters.end()) {
      clusters.push_back(std::move(one));
    } else {
      absorb(*same, std::move(one));
    }
  }
  return clusters;
}

}  // namespace podberth
