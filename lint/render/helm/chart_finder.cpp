#include "lint/io/files.h"
#include "lint/render/helm/helm.h"
#include "lint/source/chart_folder.h"

namespace podberth {
namespace {

// helm refuses to render these by themselves.
bool isLibraryChart(const fs::path& folder) {
  static const Pattern kLibrary(R"((?s)(.*\n)?type: *["']?library\b.*)");
  try {
    return kLibrary.matches(readFile((folder / "Chart.yaml").string())->text);
  } catch (const InputError&) {
    return false;
  }
}

// Once for each set of values that the policy gives it.
void addChart(const fs::path& folder, const std::string& identity, Walk& walk) {
  static const Pattern kOtherValues(R"((values[-_.].+|.+[-_.]values)\.ya?ml)");
  const InputOptions& options = walk.setup.options.input;
  // A file that the policy names may be absent, but on the command line that is a slip.
  for (const std::string& file : options.values) {
    if (!fs::exists(file) || !walk.setup.boundary.holds(file)) walk.setup.boundary.read(file);
  }
  std::set<std::string> used;
  const auto add = [&](const ChartValues& chart) {
    const auto helm = std::make_shared<HelmRenderer>();
    helm->release = chart.release;
    helm->kubeVersion = chart.kubeVersion;
    for (const Strings* files : {&chart.values, &options.values})
      std::ranges::copy(*files, std::back_inserter(helm->valuesFiles));
    for (const Strings* settings : {&chart.set, &options.set}) {
      for (const std::string& setting : *settings) helm->options.push_back("--set=" + setting);
    }
    for (const std::string& file : helm->valuesFiles) used.insert(identityOf(file));
    Input& input = walk.found.inputs.emplace_back(Input::renderedBy(helm, folder.string()));
    input.found = true;
    input.inNamespace = chart.inNamespace;
    input.isDeclared = !chart.path.empty();
    input.boundary = walk.setup.boundary;
    helm->listLocalFiles(input);
  };
  const std::size_t before = walk.found.inputs.size();
  for (const ChartValues& chart : walk.setup.loaded.layout.charts) {
    if (identityOf(chart.path) == identity) add(chart);
  }
  if (walk.found.inputs.size() == before) add({});
  for (const std::string& file : manifestsBesideChart(folder.string(), walk.setup.boundary))
    walk.found.skipped[SkipReason::BesideChart].push_back(tidy(file));
  for (const std::string& name : namesIn(folder)) {
    if (kOtherValues.matches(name) && !used.contains(identityOf(folder / name)))
      walk.found.skipped[SkipReason::UnusedValues].push_back(tidy(folder / name));
  }
}

class ChartFinder final : public Finder {
 public:
  bool enter(const fs::path& folder, const std::string& identity, Walk& walk) override {
    if (!isChart(folder)) return false;
    walk.found.vendoredCharts.push_back(folder.string());
    if (walk.setup.options.input.noRender || isLibraryChart(folder)) {
      walk.found.skipped[SkipReason::Template].push_back(folder.string());
    } else {
      addChart(folder, identity, walk);
    }
    return true;
  }

  bool wants(const std::string& name) const override { return name.ends_with(".tgz"); }

  bool take(const std::string& path, Walk& walk) override {
    if (wants(path)) walk.found.vendoredCharts.push_back(path);
    return wants(path);
  }

  void finish(Walk& walk) override {
    // Charts are met only in folders. The same policy also lints dumps, where there is no repository.
    for (const ChartValues& chart : walk.setup.loaded.layout.charts) {
      if (!walk.namedFolders.empty() && !isChart(chart.path))
        throw InputError(chart.location, chart.path + " holds no Chart.yaml");
    }
    const auto isRead = [&](const std::string& path) { return walk.seen.contains(identityOf(path)); };
    Skipped& skipped = walk.found.skipped;
    if (const auto beside = skipped.find(SkipReason::BesideChart); beside != skipped.end()) {
      if (std::erase_if(beside->second, isRead); beside->second.empty()) skipped.erase(beside);
    }
  }
};

}  // namespace

std::unique_ptr<Finder> chartFinder() { return std::make_unique<ChartFinder>(); }

}  // namespace podberth
