#include "lint/init/environments.h"

#include <algorithm>
#include "lint/diff/outline.h"
#include "lint/io/paths.h"
#include "lint/render/helmfile/helmfile.h"
#include "lint/source/chart_folder.h"

namespace podberth {

namespace {

using Part = Repository::Part;

std::string stemOf(const std::string& file) {
  static const Pattern kFiller("values|ya?ml|gotmpl|json");
  const std::string name = fs::path(file).filename();
  StringViews steps = split(name, '.');
  std::erase_if(steps, [](std::string_view step) { return kFiller.matches(step); });
  std::string stem = join(steps, ".");
  constexpr std::size_t kValues = std::string_view("values-").size();
  if (stem.starts_with("values-") || stem.starts_with("values_")) stem.erase(0, kValues);
  if (stem.ends_with("-values") || stem.ends_with("_values")) stem.erase(stem.size() - kValues);
  return stem;
}

std::set<std::string> topKeysOf(std::string_view text) {
  std::set<std::string> keys;
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty() && std::isalpha(static_cast<unsigned char>(line[0])) != 0 && mentions(line, ":"))
      keys.emplace(line.substr(0, line.find(':')));
  }
  return keys;
}

// As web.yaml and web/values.yaml are of the chart web.
bool isNamesake(const fs::path& chart, const fs::path& values) {
  return chart.filename() == stemOf(values) || chart.filename() == values.parent_path().filename();
}

class EnvironmentFinder {
 public:
  EnvironmentFinder(const Repository& repository, const std::vector<FoundCluster>& clusters)
      : repository_(repository), clusters_(clusters) {
    for (const Part& part : repository.parts) {
      // What Flux or Argo CD installs gets its values from them.
      if (part.kind != Part::Kind::Chart || repository.installed.contains(part.path)) continue;
      std::set<std::string>& keys = charts_[part.path] = topKeysOf(part.text);
      const Value chart = readChartFile(part.path);
      for (const Value& dependency : chart["dependencies"].items())
        keys.insert(dependency[dependency.has("alias") ? "alias" : "name"].text);
    }
  }

  FoundEnvironments find() {
    for (const Part& part : repository_.parts) {
      if (!part.mayMakePods || addHelmfile(part)) continue;
      if (!addFolderOf(part)) addDestinationOf(part);
    }
    for (const auto& [chart, keys] : charts_) addValuesIn(chart);
    addValuesOutsideCharts();
    return std::move(found_);
  }

 private:
  FoundEnvironment& named(const std::string& name) {
    const auto same =
        std::ranges::find(found_, wordsOf(name), [](const FoundEnvironment& one) { return wordsOf(one.name); });
    return same != found_.end() ? *same : found_.emplace_back(name);
  }

  bool namesACluster(const std::string& name) const {
    return std::ranges::any_of(clusters_, [&](const FoundCluster& one) {
      return clusters_.size() > 1 && (one.name == name || one.declaredName == name);
    });
  }

  bool soundsLikeOne(const std::string& name) const { return !stageOf(wordsOf(name)).empty() || namesACluster(name); }

  // Each of its environments is one of ours. One that has none is a cluster's own if it lies in a folder of clusters.
  bool addHelmfile(const Part& part) {
    const auto names = part.kind == Part::Kind::Values ? helmfileEnvironments(part.path) : std::nullopt;
    if (!names) return false;
    const bool hasOwn = std::ranges::any_of(*names, [](const std::string& name) { return name != "default"; });
    for (const std::string& name : hasOwn ? *names : Strings()) {
      FoundEnvironment& environment = named(name);
      environment.paths.push_back(part.path);
      environment.helmfile = name;
    }
    const bool isOfACluster =
        fs::path(part.path).parent_path().filename() == "clusters" || soundsLikeOne(stemOf(part.path));
    if (!hasOwn && isOfACluster) named(stemOf(part.path)).paths.push_back(part.path);
    return hasOwn || isOfACluster;
  }

  // clusters/east, apps/overlays/dev, or k8s/staging beside k8s/production.
  bool addFolderOf(const Part& part) {
    static const Pattern kParent("clusters|environments|envs?|overlays|stages");
    static const Pattern kShared("(?i)_.*|base|bases|common|shared|components|templates?|defaults?");
    const auto isStage = [](const std::string& name) {
      return wordsOf(name).size() == 1 && !stageOf(wordsOf(name)).empty();
    };
    fs::path path;
    for (const fs::path& step : fs::path(part.path)) {
      const fs::path parent = std::exchange(path, path / step);
      if (!isFolder(path) || kShared.matches(step.native())) continue;
      const bool hasItsName = kParent.matches(parent.filename().native())
                                  ? parent.filename() == "clusters" || soundsLikeOne(step)
                                  : isStage(step) && std::ranges::count_if(namesIn(tidy(parent)), isStage) > 1;
      if (!hasItsName) continue;
      addUnique(named(step).paths, tidy(path));
      return true;
    }
    return false;
  }

  void addDestinationOf(const Part& part) {
    std::set<std::string> names;
    for (const Setting& one : part.kind == Part::Kind::Manifests && mentions(part.text, "destination:")
                                  ? outlineOf(part.text)
                                  : Settings()) {
      if (one.path == "application/spec/destination/name") names.insert(one.value);
    }
    if (names.size() == 1 && !names.contains("in-cluster") && !isPlaceholder(*names.begin())) {
      // A folder of that name will hold its next Application too.
      const fs::path folder = fs::path(part.path).parent_path();
      addUnique(named(*names.begin()).paths, folder.filename() == *names.begin() ? folder.string() : part.path);
    }
  }

  // values-NAME.yaml, or values/NAME.yaml.
  void addValuesIn(const std::string& chart) {
    static const Pattern kValues(R"(values[-_./].+\.ya?ml|.+[-_.]values\.ya?ml)");
    Strings files;
    for (const std::string& name : namesIn(chart)) files.push_back(name);
    for (const std::string& name : namesIn(fs::path(chart) / "values")) files.push_back("values/" + name);
    std::erase_if(files, [](const std::string& name) { return !kValues.matches(name); });
    addValues(chart, files, chart);
  }

  // Beside a file that is named for an environment, the others are too.
  void addValues(const std::string& chart, Strings files, const fs::path& folder) {
    static const Pattern kOther(
        R"((?i).*(secret|example|sample|schema|template|common|shared|global|default|\bci\b|\blocal).*|test-.*|)");
    std::erase_if(files, [](const std::string& file) { return kOther.matches(stemOf(file)); });
    if (std::ranges::none_of(files, [&](const std::string& file) { return soundsLikeOne(stemOf(file)); })) return;
    for (const std::string& file : files) named(stemOf(file)).charts.push_back({chart, tidy(folder / file)});
  }

  // The chart that has most of the file's keys, if one stands out. Else empty.
  std::string chartFor(const Part& values) const {
    const std::set<std::string> keys = topKeysOf(values.text);
    std::string best;
    std::size_t most = keys.size() / 2;
    for (const auto& [chart, own] : charts_) {
      const auto shared = static_cast<std::size_t>(
          std::ranges::count_if(keys, [&, &all = own](const std::string& key) { return all.contains(key); }));
      if (isNamesake(chart, values.path) && shared > 0) return chart;
      if (shared >= most) best = shared > most && shared > 1 ? chart : "";
      most = std::max(most, shared);
    }
    return best;
  }

  // config/NAME.yaml, or one file for the chart in an environment's folder.
  void addValuesOutsideCharts() {
    std::map<std::pair<std::string, std::string>, Strings> files;
    for (const Part& part : repository_.parts) {
      const std::string chart =
          part.kind == Part::Kind::Values && !part.path.ends_with(".gotmpl") ? chartFor(part) : "";
      if (!chart.empty())
        files[{chart, tidy(fs::path(part.path).parent_path())}].push_back(fs::path(part.path).filename());
    }
    for (const auto& [key, names] : files) {
      const auto& [chart, folder] = key;
      const auto home = std::ranges::find_if(found_, [&, &own = folder](const FoundEnvironment& one) {
        return std::ranges::any_of(one.paths, [&](const std::string& path) { return isWithin(own, path); });
      });
      // How several files are layered is for some script to say, so each is judged by itself.
      if (home != found_.end() && names.size() == 1 &&
          (stemOf(names.front()).empty() || isNamesake(chart, folder + "/" + names.front())))
        home->charts.push_back({chart, folder + "/" + names.front()});
      if (home == found_.end()) addValues(chart, names, folder);
    }
  }

  const Repository& repository_;
  const std::vector<FoundCluster>& clusters_;
  std::map<std::string, std::set<std::string>> charts_;  // with the top keys of their values
  FoundEnvironments found_;
};

}  // namespace

FoundEnvironments namedEnvironments(const Repository& repository, const std::vector<FoundCluster>& clusters) {
  return EnvironmentFinder(repository, clusters).find();
}

}  // namespace podberth
