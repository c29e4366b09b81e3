#include "lint/input/discover.h"

#include <set>

#include "lint/input/gitignore.h"
#include "lint/input/kustomization.h"
#include "lint/input/live_cluster.h"
#include "lint/input/named_paths.h"
#include "lint/io/files.h"

namespace podberth {
namespace {

bool isManifestName(const fs::path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

bool isChart(const fs::path& folder) {
  std::error_code error;
  return fs::is_regular_file(folder / "Chart.yaml", error);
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

class Walker {
 public:
  Walker(const InputOptions& options, const RepositoryLayout& layout, const std::string& policyFolder)
      : options_(options), layout_(layout), policyFolder_(identityOf(policyFolder)) {}

  void addNamed(const std::string& named) {
    if (named == "-") {
      if (seen_.insert(named).second)
        result_.inputs.push_back({Input::Kind::StandardInput, std::string(kStandardInputName)});
      return;
    }
    const fs::path path = meantBy(named, options_);
    std::error_code error;
    const std::string identity = identityOf(path);
    if (isExcluded(identity)) {
      result_.skipped[SkipReason::Excluded].push_back(path.string());
    } else if (fs::is_directory(path, error)) {
      namedFolders_.insert(identity);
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
    return std::move(result_);
  }

  bool isExcluded(const std::string& identity) const {
    if (layout_.exclude.empty() || !isWithin(identity, policyFolder_)) return false;
    for (fs::path relative = fs::path(identity).lexically_relative(policyFolder_); !relative.empty() && relative != ".";
         relative = relative.parent_path()) {
      if (std::ranges::any_of(layout_.exclude,
                              [&](const Pattern& pattern) { return pattern.matches(relative.string()); }))
        return true;
    }
    return false;
  }

 private:
  void addKustomization(const fs::path& folder, const std::string& identity) {
    Kustomization parts = Kustomization::read(folder);
    for (const std::string& file : parts.otherFiles) partsOfOthers_.insert(identityOf(file));
    if (options_.noRender) return;
    for (const Strings* paths : {&parts.folders, &parts.resourceFiles}) {
      for (const std::string& path : *paths) partsOfOthers_.insert(identityOf(path));
    }
    if (parts.isComponent) {
      result_.skipped[SkipReason::Fragment].push_back(folder.string());
    } else {
      result_.inputs.push_back({.kind = Input::Kind::Kustomization,
                                .path = folder.string(),
                                .found = !namedFolders_.contains(identity),
                                .resourceFiles = std::move(parts.resourceFiles),
                                .otherFiles = std::move(parts.otherFiles)});
    }
  }

  // Once for each set of values that the policy gives it.
  void addChart(const fs::path& folder, const std::string& identity) {
    static const Pattern kOtherValues(R"((values[-_.].+|.+[-_.]values)\.ya?ml)");
    const std::size_t before = result_.inputs.size();
    std::set<std::string> used;
    for (const std::string& file : options_.values) used.insert(identityOf(file));
    for (const ChartValues& chart : layout_.charts) {
      if (identityOf(chart.path) != identity) continue;
      result_.inputs.push_back(
          {.kind = Input::Kind::Chart, .path = folder.string(), .found = true, .values = chart.values});
      for (const std::string& file : chart.values) used.insert(identityOf(file));
    }
    if (result_.inputs.size() == before) result_.inputs.push_back({Input::Kind::Chart, folder.string(), true});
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
      if (options_.noRender || isLibraryChart(folder)) {
        result_.skipped[SkipReason::Template].push_back(folder.string());
      } else {
        addChart(folder, identity);
      }
      return;
    }
    if (kustomizationFileIn(folder)) addKustomization(folder, identity);
    const GitIgnore rules = outer.entering(identity);
    for (const fs::directory_entry& entry : entriesOf(folder)) visit(entry, identity, rules);
  }

  void visit(const fs::directory_entry& entry, const std::string& parent, const GitIgnore& rules) {
    const fs::path name = entry.path().filename();
    std::error_code error;
    const bool isFolder = entry.is_directory(error);
    const bool variables = name.extension() == ".tfvars";
    if (isFolder ? name == ".git" || name == "node_modules" || name == ".terraform"
                 : !isManifestName(name) && !variables)
      return;
    const std::string path = tidy(entry.path());
    const std::string listed = (parent / name).string();
    const bool ignored = rules.ignores(listed, isFolder);
    if (ignored || isExcluded(listed)) {
      if (!variables) result_.skipped[ignored ? SkipReason::Ignored : SkipReason::Excluded].push_back(path);
      return;
    }
    const std::string identity = entry.is_symlink(error) ? identityOf(listed) : listed;
    if (isFolder) {
      walk(path, identity, rules);
    } else if (variables) {
      result_.variableFiles.push_back(path);
    } else if (!entry.is_other(error) && name != kPolicyName && seen_.insert(identity).second) {
      result_.inputs.push_back({Input::Kind::File, path, true});
    }
  }

  const InputOptions& options_;
  const RepositoryLayout& layout_;
  std::string policyFolder_;
  Discovery result_;
  std::set<std::string> seen_;
  std::set<std::string> namedFolders_;
  std::set<std::string> partsOfOthers_;
};

bool touches(const Input& input, const std::set<std::string>& changed) {
  const std::string own = identityOf(input.path);
  const auto isChanged = [&](const std::string& path) { return changed.contains(identityOf(path)); };
  return std::ranges::any_of(input.resourceFiles, isChanged) || std::ranges::any_of(input.otherFiles, isChanged) ||
         std::ranges::any_of(input.values, isChanged) || std::ranges::any_of(changed, [&](const std::string& path) {
           return isWithin(own, path) || (input.kind == Input::Kind::Chart && isWithin(path, own));
         });
}

// Reads all of the context folder, but reports only on the named paths; on everything, if they include the policy or
// a pool file. A rendered folder sees nothing outside itself, so one that is untouched is not rendered at all.
Discovery discoverInContext(const InputOptions& options, const LoadedPolicy& loaded, Walker& walker) {
  std::set<std::string> changed;
  for (const std::string& path : options.paths) changed.insert(identityOf(path));
  walker.addNamed(options.context);
  const std::string context = identityOf(options.context);
  std::error_code error;
  for (const std::string& path : options.paths) {
    if (!isWithin(identityOf(path), context) || !fs::exists(path, error)) walker.addNamed(path);
  }
  Discovery discovery = walker.finish();
  const auto isChanged = [&](const std::string& path) { return changed.contains(identityOf(path)); };
  if (options.paths.empty() || std::ranges::any_of(loaded.files, isChanged) ||
      std::ranges::any_of(options.values, isChanged))
    return discovery;

  discovery.partial = true;
  for (Input& input : discovery.inputs)
    input.reported = input.kind == Input::Kind::StandardInput || touches(input, changed);
  const bool plainChanged =
      std::ranges::any_of(discovery.inputs, [](const Input& input) { return input.reported && !input.isRendered(); });
  std::erase_if(discovery.inputs,
                [&](const Input& input) { return !input.reported && (input.isRendered() || !plainChanged); });
  for (auto& [reason, paths] : discovery.skipped) {
    std::erase_if(paths, [&](const std::string& path) {
      return std::ranges::none_of(changed,
                                  [own = identityOf(path)](const std::string& one) { return isWithin(one, own); });
    });
  }
  return discovery;
}

Discovery discoverFiles(const InputOptions& options, const LoadedPolicy& loaded, const std::string& policyFolder) {
  Walker walker(options, loaded.layout, policyFolder);
  if (!options.context.empty()) return discoverInContext(options, loaded, walker);
  for (const std::string& path : options.paths.empty() ? Strings{"."} : options.paths) walker.addNamed(path);
  return walker.finish();
}

}  // namespace

Discovery discover(const InputOptions& options, const LoadedPolicy& loaded, const std::string& policyFolder) {
  Discovery discovery = options.reportsOnCluster() ? Discovery() : discoverFiles(options, loaded, policyFolder);
  if (options.cluster) addLiveCluster(options, loaded.policy, discovery);
  return discovery;
}

}  // namespace podberth
