#include "lint/load/partial_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "lint/io/parallel.h"
#include "lint/render/helm/helm.h"
#include "lint/source/chart_folder.h"
#include "lint/source/source_map.h"
#include "rules/document/parser/parse.h"
#include "rules/document/write.h"
#include "rules/model/reader/embedded_yaml.h"

namespace podberth {
namespace {

constexpr const char* kOtherLayers = "whatever other files add to these settings";

// A tree that may describe pods, and the way back to where it is written.
struct PodSettings {
  Input origin;
  std::string title;
  Value tree;
  std::function<std::optional<Location>(const Path&, SourceMap&)> locate;
  std::function<bool(const PartialPod&)> isWanted = [](const PartialPod& /*pod*/) { return true; };
};

// The rest of `path`, which `ancestor` covers.
Path below(const Path& ancestor, const Path& path) {
  const Strings steps = path.steps();
  Path rest;
  for (const std::string& step : std::span(steps).subspan(ancestor.steps().size())) rest = rest / step;
  return rest;
}

// Such files hold credentials, and a neighbour on the same line may be one.
Location showingOnly(std::string_view key, Location location) {
  const std::string_view before = location.excerpt.substr(0, location.caret);
  const std::string_view own = prefix(location.excerpt.substr(before.size()), location.width);
  const bool isIndented = before.find_first_not_of(" \t-") == std::string_view::npos;
  location.excerpt = isIndented ? location.excerpt.substr(0, before.size() + own.size()) : own;
  if (!isIndented) location.caret = 0;
  if (key.empty() || !own.substr(own.starts_with('"') || own.starts_with('\'') ? 1 : 0).starts_with(key))
    location.excerpt = {};
  return location;
}

class PartialPodRenderer final : public Renderer {
 public:
  PartialPodRenderer(PodSettings settings, std::vector<PartialPod> pods) : settings_(std::move(settings)) {
    for (PartialPod& pod : pods) {
      const std::string title = printable(pod.name.empty() ? settings_.title : settings_.title + ":" + pod.name);
      text_ += "---\n" + toYaml(pod.manifest(title, settings_.origin.inNamespace));
      pods_.emplace(title, std::move(pod));
    }
  }

  std::string_view noun() const override { return "settings"; }
  fs::path mainFile(const Input& input) const override { return input.path; }
  Value settings() const override { return text_; }
  void listFiles(Input& /*input*/, RenderContext& /*context*/) override {}
  std::string render(Input& /*input*/, RenderContext& /*context*/) const override { return text_; }
  std::string description(const Input& /*input*/) const override {
    return "only its placement is written here, so the rest of the pod is unknown";
  }

  std::optional<Location> trace(const Input& /*input*/, const RenderedField& field, SourceMap& sources) const override {
    const auto found = pods_.find(field.object.name);
    if (found == pods_.end()) return std::nullopt;
    const PartialPod& pod = found->second;
    Path known = field.path;
    while (!known.isRoot() && !pod.origins.contains(known)) known = known.parent();
    if (known.isRoot()) return locate(pod.path, false, sources);
    return locate(nearestField(settings_.tree, pod.origins.at(known) / below(known, field.path)).path(), true, sources);
  }

  const std::string& text() const { return text_; }

 private:
  // The file knows the way only as far as the first string.
  std::optional<Location> locate(const Path& path, bool mayShow, SourceMap& sources) const {
    const Strings steps = path.steps();
    const Value* value = &settings_.tree;
    Path outer;
    std::size_t taken = 0;
    for (; taken < steps.size() && !wasEmbedded(*value); ++taken) {
      value = childAt(*value, steps[taken]);
      outer = outer / steps[taken];
    }
    std::optional<Location> location = settings_.locate(outer, sources);
    while (!location && !outer.isRoot()) location = settings_.locate(outer = outer.parent(), sources);
    while (location && taken < steps.size()) {
      const Value& holder = *value;
      do {
        value = childAt(*value, steps[taken++]);
      } while (taken < steps.size() && !wasEmbedded(*value));
      const auto inner = locateEmbedded(*location, holder.text, *value);
      if (!inner) return showingOnly("", *location);
      location = inner;
    }
    if (!location) return std::nullopt;
    return showingOnly(mayShow ? value->key : "", *location);
  }

  PodSettings settings_;
  std::map<std::string, PartialPod> pods_;
  std::string text_;
};

Value nestedUnder(Strings keys, Value value) {
  for (; !keys.empty(); keys.pop_back()) value = Value::map({{keys.back(), value}});
  return value;
}

// helm's --set, as far as it names one value by plain keys.
void applySetOption(std::string_view option, Value& values) {
  const StringViews parts = split(option, '=');
  if (parts.size() != 3 || (parts[0] != "--set" && parts[0] != "--set-string") ||
      option.find_first_of("[{,") != std::string_view::npos)
    return;
  Strings keys(1);
  for (std::size_t i = 0; i < parts[1].size(); ++i) {
    if (parts[1][i] == '.') {
      keys.emplace_back();
    } else {
      keys.back() += parts[1][parts[1][i] == '\\' && i + 1 < parts[1].size() ? ++i : i];
    }
  }
  Value setting = parts[2] == "null" ? Value() : Value(parts[2]);
  if (parts[2] == "true" && keys.back() == "enabled") setting = true;
  mergeInto(values, nestedUnder(std::move(keys), std::move(setting)));
}

// What tells a release from others, and stays as it is when its values change.
std::string releaseTitleOf(const Input& input) {
  const HelmRenderer* helm = input.as<HelmRenderer>();
  if (helm == nullptr) return input.path;
  if (!helm->release.empty()) return helm->release;
  return helm->valuesFiles.empty() ? input.path : helm->valuesFiles.back();
}

// Charts with their own values, by the place of those among the release's. A later one is further in.
using ChartLayers = std::map<Path, Input>;

// A dependency that is here may set values for one of its own that is not.
void addChartsOnTheWay(const Path& missing, const Input& release, ChartLayers& layers) {
  Input chart = release;
  chart.renderer = std::make_shared<HelmRenderer>();
  Path under;
  for (const std::string& step : missing.parent().steps()) {
    const Value description = readChartFile(chart.path);
    const auto all = description["dependencies"].items();
    const auto dependency = std::ranges::find_if(
        all, [&](const Value& one) { return one[one.has("alias") ? "alias" : "name"].text == step; });
    if (dependency == all.end()) return;
    auto folder = heldDependency(chart.path, *dependency);
    if (!folder) folder = linkedDependency(chart.path, *dependency);
    if (!folder) return;
    chart.path = *folder;
    layers.emplace(under = under / step, chart);
  }
}

PodSettings valuesOf(const Input& chart) {
  ChartLayers layers{{Path(), chart}};
  for (const Gap& gap : chart.gaps) addChartsOnTheWay(gap.values.value_or(Path()), chart, layers);
  PodSettings settings{chart, releaseTitleOf(chart), Value::map()};
  for (const auto& [under, layer] : std::views::reverse(layers))
    mergeInto(settings.tree, nestedUnder(under.steps(), layer.as<HelmRenderer>()->mergedValues(layer)));
  for (const std::string& option : chart.as<HelmRenderer>()->options) applySetOption(option, settings.tree);
  settings.locate = [layers](const Path& path, SourceMap& sources) {
    std::optional<Location> found;
    for (const auto& [under, layer] : layers) {
      if (!found && under.covers(path))
        found = layer.as<HelmRenderer>()->locateValue(layer, below(under, path), sources);
    }
    return found;
  };
  std::vector<Path> unrendered;
  for (const Gap& gap : chart.gaps) {
    if (gap.values) unrendered.push_back(*gap.values);
  }
  if (!unrendered.empty() && chart.source->text.empty()) unrendered.emplace_back();
  settings.isWanted = [unrendered](const PartialPod& pod) {
    return pod.atRunTime || std::ranges::any_of(unrendered, [&](const Path& part) { return part.covers(pod.path); });
  };
  return settings;
}

// A values file that lies in a chart's folder is laid over that chart's own.
PodSettings unusedValuesOf(const std::string& file, const Input& chart) {
  const auto helm = std::make_shared<HelmRenderer>();
  helm->valuesFiles = {file};
  Input paired = chart;
  paired.renderer = helm;
  paired.files = {.settings = helm->allValuesFiles(paired)};
  paired.missingValues = kOtherLayers;
  PodSettings settings = valuesOf(paired);
  settings.origin.path = file;
  Input alone = paired;
  alone.path.clear();
  settings.isWanted = [own = helm->mergedValues(alone)](const PartialPod& pod) {
    return std::ranges::any_of(pod.origins, [&](const auto& origin) {
      const Field nearest = nearestField(own, origin.second);
      return nearest.path() == origin.second || nearest->isString();
    });
  };
  return settings;
}

PodSettings documentOf(const Chunk& chunk, const Input& input) {
  const auto document = std::make_shared<const Value>(parseChunk(chunk));
  PodSettings settings{input, input.path, *document};
  if (const Value& name = (*document)["name"]; name.isString() && chunk.text().size() < chunk.source->text.size())
    settings.title += fmt::format("[{}]", name.text);
  settings.origin.missingValues = kOtherLayers;
  settings.locate = [chunk, document](const Path& path, SourceMap& /*sources*/) {
    return std::optional(chunk.locate(*nearestField(*document, path)));
  };
  return settings;
}

PodSettings configMapOf(const Chunk& chunk, const Path& path, const Input& input) {
  // kustomize ends a generated name with a hash of the contents.
  static const Pattern kHashed(".+-[2456789bcdfghkmt]{10}");
  const auto document = std::make_shared<const Value>(parseChunk(chunk));
  const Manifest manifest{std::make_shared<const Input>(input), chunk, document, Field(valueAt(*document, path), path)};
  const std::string& name = manifest.name();
  PodSettings settings{input,
                       releaseTitleOf(input) + ":" + (kHashed.matches(name) ? name.substr(0, name.rfind('-')) : name),
                       (*manifest.field)["data"]};
  settings.origin.inNamespace = manifest.inNamespace();
  settings.origin.missingValues = kOtherLayers;
  settings.locate = [manifest](const Path& within, SourceMap& sources) {
    return std::optional(sources.locate(manifest, Path() / "data" / within));
  };
  // Its chart's values have given those already.
  if (input.as<HelmRenderer>() != nullptr) settings.isWanted = [](const PartialPod& pod) { return !pod.atRunTime; };
  return settings;
}

// The files and ConfigMaps that are a layer of some chart's values, and so are judged with the other layers.
struct ValuesInUse {
  std::set<std::string> files;
  std::set<std::string> configMaps;

  void add(const Input& chart) {
    for (const std::string& file : chart.files.settings) files.insert(identityOf(file));
    for (const InlineValues& values : chart.as<HelmRenderer>()->values) {
      if (values.holder && values.holder->kind() == "ConfigMap") configMaps.insert(values.holder->name());
    }
  }

  void add(const std::vector<ChartValues>& charts) {
    for (const ChartValues& chart : charts)
      std::ranges::transform(chart.values, std::inserter(files, files.end()), identityOf);
  }
};

using SettingsReader = std::function<std::optional<PodSettings>()>;

// In a declared environment they are some other environment's.
void addUnusedValues(const std::vector<const Input*>& charts, const ValuesInUse& used, const LoadedObjects& loaded,
                     std::vector<SettingsReader>& readers) {
  const auto unused = loaded.skipped.find(SkipReason::UnusedValues);
  if (unused == loaded.skipped.end()) return;
  std::map<std::string, const Input*> byFolder;
  for (const Input* chart : charts) byFolder.emplace(tidy(chart->path), chart);
  for (const std::string& file : unused->second) {
    const auto chart = byFolder.find(tidy(fs::path(file).parent_path()));
    if (chart != byFolder.end() && !used.files.contains(identityOf(file)))
      readers.emplace_back([&file, chart = chart->second] { return unusedValuesOf(file, *chart); });
  }
}

std::optional<PodSettings> settingsAt(const SettingsPlace& place, const ValuesInUse& used,
                                      const LoadedObjects& loaded) {
  const LoadedObjects::Document& document = loaded.documents[place.document];
  const Input& input = loaded.inputs[document.input];
  if (!place.configMap)
    return used.files.contains(identityOf(input.path)) ? std::nullopt
                                                       : std::optional(documentOf(document.chunk, input));
  const Value tree = parseChunk(document.chunk);
  if (used.configMaps.contains(valueAt(tree, *place.configMap)["metadata"]["name"].text)) return std::nullopt;
  return configMapOf(document.chunk, *place.configMap, input);
}

std::optional<Input> partialInputOf(PodSettings settings, const PartialPodFinder& finder) {
  std::vector<PartialPod> pods = finder.find(settings.tree);
  std::erase_if(pods, std::not_fn(settings.isWanted));
  if (pods.empty()) return std::nullopt;
  Input input = settings.origin;
  if (!input.isRendered()) input.files.settings = {input.path};
  std::ranges::move(std::exchange(input.files.manifests, {}), std::back_inserter(input.files.settings));
  input.kind = Input::Kind::Rendered;
  input.gaps.clear();
  const auto renderer = std::make_shared<PartialPodRenderer>(std::move(settings), std::move(pods));
  input.source = makeSource(input.path, renderer->text());
  input.renderer = renderer;
  return input;
}

}  // namespace

void addPartialInputs(const std::vector<SettingsPlace>& places, const Discovery& discovery, const Setup& setup,
                      LoadedObjects& loaded) {
  std::vector<const Input*> charts;
  charts.reserve(loaded.inputs.size() + discovery.absent.size());
  for (const Input& input : loaded.inputs) charts.push_back(&input);
  for (const InputPtr& input : discovery.absent) charts.push_back(input.get());
  std::erase_if(charts, [](const Input* one) { return one->as<HelmRenderer>() == nullptr || !one->source; });
  ValuesInUse used{.files = loaded.reached};
  used.add(setup.loaded.layout.charts);
  for (const DeclaredEnvironment& environment : setup.loaded.layout.environments) used.add(environment.charts);
  for (const InputPtr& input : discovery.unloaded) {
    if (input->as<HelmRenderer>() != nullptr) used.add(*input);
  }
  std::vector<SettingsReader> readers;
  for (const Input* chart : charts) {
    used.add(*chart);
    readers.emplace_back([chart] { return valuesOf(*chart); });
  }
  if (setup.environment() == nullptr) addUnusedValues(charts, used, loaded, readers);
  for (const SettingsPlace& place : places) readers.emplace_back([&] { return settingsAt(place, used, loaded); });

  const PartialPodFinder finder(setup.policy());
  std::vector<std::optional<Input>> inputs(readers.size());
  std::vector<std::optional<InputError>> faults(readers.size());
  forEachInParallel(readers.size(), "searched", "settings", [&](std::size_t i) {
    std::string path;
    try {
      std::optional<PodSettings> settings = readers[i]();
      if (!settings) return;
      path = settings->origin.path;
      inputs[i] = partialInputOf(std::move(*settings), finder);
    } catch (const SyntaxError& error) {
      faults[i] = InputError(Location::ofFile(path), error.what(), "list it under `exclude`");
    } catch (const InputError& fault) {
      faults[i] = fault;
    }
  });
  std::set<std::string> read;
  for (std::size_t i = 0; i < readers.size(); ++i) {
    if (faults[i]) loaded.faults.push_back(*faults[i]);
    if (inputs[i]) read.insert(loaded.inputs.emplace_back(std::move(*inputs[i])).path);
  }
  if (const auto foreign = loaded.skipped.find(SkipReason::NotKubernetes); foreign != loaded.skipped.end()) {
    std::erase_if(foreign->second, [&](const std::string& path) { return read.contains(path); });
    if (foreign->second.empty()) loaded.skipped.erase(foreign);
  }
}

bool holdsPartialPods(const Input& input) { return input.as<PartialPodRenderer>() != nullptr; }

}  // namespace podberth
