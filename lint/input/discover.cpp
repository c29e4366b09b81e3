#include "lint/input/discover.h"

#include <fmt/format.h>
#include <set>

#include "lint/input/chart_folder.h"
#include "lint/input/gitignore.h"
#include "lint/input/kustomization.h"
#include "lint/input/live_cluster.h"
#include "lint/input/named_paths.h"
#include "lint/input/other_tools.h"
#include "lint/io/files.h"
#include "lint/io/terminal.h"

namespace podberth {
namespace {

bool isManifestName(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

// helm refuses to render these by themselves.
bool isLibraryChart(const fs::path& folder) {
  static const Pattern kLibrary(R"((?s)(.*\n)?type: *["']?library\b.*)");
  try {
    return kLibrary.matches(readFile((folder / "Chart.yaml").string())->text);
  } catch (const InputError&) {
    return false;
  }
}

// The folders below a kustomization of which it uses a few parts, and whose other overlays are not the user's own.
std::set<std::string> vendorTreesOf(const std::string& identity, const Kustomization& parts) {
  static const Pattern kOwn("overlays?|envs?|environments?|clusters?|stages?|apps?|bases?|components?");
  std::set<std::string> trees;
  for (const std::string& folder : parts.folders) {
    const fs::path relative = fs::path(identityOf(folder)).lexically_relative(identity);
    const fs::path tree = fs::path(identity) / *relative.begin();
    if (relative.has_parent_path() && *relative.begin() != ".." && !kOwn.matches(relative.begin()->string()) &&
        !kustomizationFileIn(tree))
      trees.insert(tree.string());
  }
  return trees;
}

// Empty if it lies in none.
std::string repositoryOf(const std::string& folder) { return findUpwards(folder, ".git").value_or("").string(); }

class Walker {
 public:
  Walker(const Setup& setup, const Strings& others)
      : setup_(setup), options_(setup.options.input), layout_(setup.loaded.layout) {
    for (const std::string& path : others) seen_.insert(identityOf(path));
  }

  void addNamed(const std::string& named) {
    if (named == "-") {
      if (seen_.insert(named).second)
        result_.inputs.push_back({Input::Kind::StandardInput, std::string(kStandardInputName)});
      return;
    }
    const fs::path path = meantBy(named, options_);
    std::error_code error;
    const std::string identity = identityOf(path);
    if (isExcluded(identity, setup_)) {
      result_.skipped[SkipReason::Excluded].push_back(path.string());
    } else if (fs::is_directory(path, error)) {
      namedFolders_.insert(identity);
      if (tidy(named) != path.string()) mustRender_.insert(identity);
      walk(path, identity, GitIgnore::above(identity));
    } else if (seen_.insert(identity).second) {
      result_.inputs.push_back({Input::Kind::File, path.string()});
    }
  }

  // A base or a patch is judged only through the kustomizations that use it.
  Discovery finish() {
    // Charts are met only in folders. The same policy also lints dumps, where there is no repository.
    for (const ChartValues& chart : layout_.charts) {
      if (!namedFolders_.empty() && !isChart(chart.path))
        throw InputError(chart.location, chart.path + " holds no Chart.yaml");
    }
    std::erase_if(result_.inputs, [this](const Input& input) {
      if (!input.found || partsOfOthers_.empty()) return false;
      const std::string identity = identityOf(input.path);
      if (options_.noRender && partsOfOthers_.contains(identity))
        result_.skipped[SkipReason::Fragment].push_back(input.path);
      return partsOfOthers_.contains(identity) && !namedFolders_.contains(identity);
    });
    const auto isRead = [this](const std::string& path) { return seen_.contains(identityOf(path)); };
    if (const auto beside = result_.skipped.find(SkipReason::BesideChart); beside != result_.skipped.end()) {
      if (std::erase_if(beside->second, isRead); beside->second.empty()) result_.skipped.erase(beside);
    }
    for (const std::string& link : linksOutward_) {
      if (isRead(link)) continue;
      result_.unseen.push_back({{.reason = "leads out of this repository, so it is not read",
                                 .remedy = "name it on the command line, or list it under `exclude`",
                                 .location = Location::ofFile(link),
                                 .subject = {"link", link},
                                 .isMention = true}});
    }
    mentionOtherTools(otherTools_, result_);
    return std::move(result_);
  }

 private:
  void addKustomization(const fs::path& folder, const std::string& identity) {
    Kustomization parts = Kustomization::read(folder);
    for (const std::string& file : parts.otherFiles) partsOfOthers_.insert(identityOf(file));
    if (options_.noRender) return;
    for (const Strings* paths : {&parts.folders, &parts.resourceFiles}) {
      for (const std::string& path : *paths) partsOfOthers_.insert(identityOf(path));
    }
    const bool found = !namedFolders_.contains(identity);
    if (parts.isComponent || (found && !parts.hasResources)) {
      result_.skipped[SkipReason::Fragment].push_back(folder.string());
      return;
    }
    vendorTrees_.merge(vendorTreesOf(identity, parts));
    result_.inputs.push_back({.kind = Input::Kind::Kustomization,
                              .path = folder.string(),
                              .found = found,
                              .resourceFiles = std::move(parts.resourceFiles),
                              .otherFiles = std::move(parts.otherFiles),
                              .folders = std::move(parts.folders),
                              .kustomize = {.hasRemotes = parts.hasRemotes},
                              .boundary = boundaryOf(identity)});
  }

  // A part of the repository that the user has named may lead anywhere.
  std::string boundaryOf(const std::string& identity) const {
    const std::string top = repositoryOf(identity);
    return mustRender_.contains(identity) || (namedFolders_.contains(identity) && identity != top) ? "" : top;
  }

  // Returns whether the folder holds its kustomization's output, which then stands for all of it.
  bool addPrerendered(const fs::path& folder, const std::string& identity) {
    const fs::path file = folder / layout_.prerendered;
    if (layout_.prerendered.empty() || !isFile(file) || isExcluded(identityOf(file), setup_)) return false;
    const Strings sources = Kustomization::read(folder).resourceFiles;
    if (contains(sources, tidy(file))) return false;
    if (mustRender_.contains(identity)) {
      seen_.insert(identityOf(file));
      return false;
    }
    const fs::path own = *kustomizationFileIn(folder);
    tell(fmt::format("judging {}{}; name {} to render that instead", tidy(file),
                     fs::last_write_time(file) < fs::last_write_time(own)
                         ? ", which is older than the kustomization beside it"
                         : " in place of the kustomization beside it",
                     tidy(own)));
    if (seen_.insert(identityOf(file)).second) result_.inputs.push_back({Input::Kind::File, tidy(file), true});
    result_.skipped[SkipReason::Prerendered].push_back(tidy(folder));
    return true;
  }

  // Once for each set of values that the policy gives it.
  void addChart(const fs::path& folder, const std::string& identity) {
    static const Pattern kOtherValues(R"((values[-_.].+|.+[-_.]values)\.ya?ml)");
    const std::size_t before = result_.inputs.size();
    std::set<std::string> used;
    for (const std::string& file : options_.values) used.insert(identityOf(file));
    for (const ChartValues& chart : layout_.charts) {
      if (identityOf(chart.path) != identity) continue;
      Input& input = result_.inputs.emplace_back(Input{.kind = Input::Kind::Chart,
                                                       .path = folder.string(),
                                                       .found = true,
                                                       .values = chart.values,
                                                       .inNamespace = chart.inNamespace,
                                                       .helm = {chart.release, chart.kubeVersion},
                                                       .isDeclared = true});
      for (const std::string& setting : chart.set) input.helm.options.push_back("--set=" + setting);
      for (const std::string& file : chart.values) used.insert(identityOf(file));
    }
    if (result_.inputs.size() == before) result_.inputs.push_back({Input::Kind::Chart, folder.string(), true});
    for (Input& input : std::span(result_.inputs).subspan(before)) {
      input.values.insert(input.values.end(), options_.values.begin(), options_.values.end());
      for (const std::string& setting : options_.set) input.helm.options.push_back("--set=" + setting);
      input.boundary = boundaryOf(identity);
      input.folders = linkedDependencies(input.path, input.boundary);
    }
    for (const std::string& file : manifestsBesideChart(folder.string(), boundaryOf(identity)))
      result_.skipped[SkipReason::BesideChart].push_back(tidy(file));
    for (const fs::directory_entry& entry : entriesOf(folder)) {
      if (kOtherValues.matches(entry.path().filename().string()) && !used.contains(identityOf(entry.path())))
        result_.skipped[SkipReason::UnusedValues].push_back(tidy(entry.path()));
    }
  }

  std::vector<fs::directory_entry> entriesOf(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
      entries.push_back(*entry);
    if (error)
      result_.faults.emplace_back(Location::ofFile(folder.string()), "cannot list the folder: " + error.message());
    std::ranges::sort(entries);
    return entries;
  }

  void walk(const fs::path& folder, const std::string& identity, const GitIgnore& outer) {
    if (!seen_.insert(identity).second) return;
    if (isChart(folder)) {
      result_.vendoredCharts.push_back(folder.string());
      if (options_.noRender || isLibraryChart(folder)) {
        result_.skipped[SkipReason::Template].push_back(folder.string());
      } else {
        addChart(folder, identity);
      }
      return;
    }
    if (vendorTrees_.contains(identity) && !namedFolders_.contains(identity)) {
      result_.skipped[SkipReason::UnusedVendor].push_back(folder.string());
      return;
    }
    if (kustomizationFileIn(folder)) {
      if (!options_.noRender && addPrerendered(folder, identity)) return;
      addKustomization(folder, identity);
    }
    const GitIgnore rules = outer.entering(identity);
    for (const fs::directory_entry& entry : entriesOf(folder)) visit(entry, identity, rules);
  }

  void visit(const fs::directory_entry& entry, const std::string& parent, const GitIgnore& rules) {
    const fs::path name = entry.path().filename();
    std::error_code error;
    const bool isFolder = entry.is_directory(error);
    const bool variables = name.extension() == ".tfvars" || name.extension() == ".tf";
    const std::string_view tool = isFolder ? "" : otherToolOf(name.string());
    const bool isArchive = name.extension() == ".tgz";
    if (isFolder ? name == ".git" || name == "node_modules" || name == ".terraform"
                 : !isManifestName(name) && !variables && !isArchive && tool.empty())
      return;
    const std::string path = tidy(entry.path());
    const std::string listed = (parent / name).string();
    const bool ignored = rules.ignores(listed, isFolder);
    if (ignored || isExcluded(listed, setup_)) {
      if (isFolder || isManifestName(name))
        result_.skipped[ignored ? SkipReason::Ignored : SkipReason::Excluded].push_back(path);
      return;
    }
    const std::string identity = entry.is_symlink(error) ? identityOf(listed) : listed;
    if (identity != listed && !isInside(identity, repositoryOf(parent))) {
      linksOutward_.push_back(path);
    } else if (isFolder) {
      walk(path, identity, rules);
    } else if (!tool.empty()) {
      otherTools_[tool].push_back(path);
    } else if (isArchive) {
      result_.vendoredCharts.push_back(path);
    } else if (variables) {
      (name.extension() == ".tf" ? result_.terraformFiles : result_.variableFiles).push_back(path);
    } else if (!entry.is_other(error) && name != kPolicyName && seen_.insert(identity).second) {
      result_.inputs.push_back({Input::Kind::File, path, true});
    }
  }

  const Setup& setup_;
  const InputOptions& options_;
  const RepositoryLayout& layout_;
  std::map<std::string_view, Strings> otherTools_;
  Strings linksOutward_;
  std::set<std::string> vendorTrees_;
  Discovery result_;
  std::set<std::string> seen_;
  std::set<std::string> namedFolders_;
  std::set<std::string> mustRender_;
  std::set<std::string> partsOfOthers_;
};

// Reads all of some folders, but reports only on the named paths; on everything, if they include the policy or a pool
// file. Those folders are the --context, or an environment's paths.
Discovery discoverAround(const Strings& folders, bool addsOthers, const Setup& setup, Walker& walker) {
  const InputOptions& options = setup.options.input;
  const Changes named(options.paths);
  const Changes around(folders);
  for (const std::string& folder : folders) walker.addNamed(folder);
  std::error_code error;
  for (const std::string& path : addsOthers ? options.paths : Strings()) {
    const bool isApart = !around.cover(path) && (setup.environment() == nullptr || !around.reachInto(path));
    if (isApart || !fs::exists(path, error)) walker.addNamed(path);
  }
  Discovery discovery = walker.finish();
  const auto isNamed = [&](const std::string& path) { return named.cover(path); };
  const auto isNamedItself = [&](const std::string& file) { return named.reachInto(file); };
  if (options.paths.empty() || std::ranges::all_of(folders, isNamed) ||
      std::ranges::any_of(setup.loaded.files, isNamedItself) || std::ranges::any_of(options.values, isNamedItself))
    return discovery;
  discovery.changes = named;
  for (Input& input : discovery.inputs) input.reported = named.touch(input);
  for (auto& [reason, paths] : discovery.skipped)
    std::erase_if(paths, [&](const std::string& path) { return !named.reachInto(path) && !named.cover(path); });
  std::erase_if(discovery.unseen,
                [&](const Unseen& one) { return !named.cover(std::string(one.what.location.file())); });
  return discovery;
}

Discovery discoverFiles(const Setup& setup, const Strings& others) {
  const InputOptions& options = setup.options.input;
  Walker walker(setup, others);
  if (const DeclaredEnvironment* environment = setup.environment()) {
    for (const std::string& path : environment->paths) {
      if (!isFile(path) && !isFolder(path))
        throw InputError(environment->location,
                         fmt::format("environment {} has the path {}, which does not exist", environment->name, path));
    }
    return discoverAround(environment->paths, options.context.empty() && !setup.isOneOfSeveral, setup, walker);
  }
  if (!options.context.empty()) return discoverAround({options.context}, true, setup, walker);
  const Changes taken(others);
  for (const std::string& path : options.paths.empty() ? Strings{"."} : options.paths) {
    if (others.empty() || !taken.cover(path)) walker.addNamed(path);
  }
  return walker.finish();
}

}  // namespace

bool isExcluded(const std::string& identity, const Setup& setup) {
  const RepositoryLayout& layout = setup.loaded.layout;
  if (layout.exclude.empty()) return false;
  const std::string folder = identityOf(setup.policyFolder);
  if (!isWithin(identity, folder)) return false;
  for (fs::path relative = fs::path(identity).lexically_relative(folder); !relative.empty() && relative != ".";
       relative = relative.parent_path()) {
    if (std::ranges::any_of(layout.exclude, [&](const Pattern& pattern) { return pattern.matches(relative.string()); }))
      return true;
  }
  return false;
}

Discovery discover(const Setup& setup, const Strings& others) {
  const InputOptions& options = setup.options.input;
  Discovery discovery = options.reportsOnCluster() ? Discovery() : discoverFiles(setup, others);
  if (options.cluster) addLiveCluster(options, setup.policy(), discovery);
  return discovery;
}

}  // namespace podberth
