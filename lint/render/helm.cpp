#include "lint/render/helm.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include "lint/io/files.h"
#include "lint/io/scratch.h"
#include "lint/render/kustomize.h"
#include "lint/render/tools.h"
#include "rules/document/parse.h"
#include "rules/document/split.h"
#include "rules/document/write.h"

namespace podberth {

namespace {

constexpr const char* kFetchIt = "pass --fetch-charts to let helm download it";

// helm reads each --values as a line of CSV.
std::string csvField(const std::string& text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + "\"";
}

void listFiles(const fs::path& folder, const std::string& boundary, std::set<std::string>& entered, Strings& files) {
  if (!entered.insert(identityOf(folder)).second) return;
  for (const std::string& name : namesIn(folder)) {
    std::error_code error;
    const fs::path path = folder / name;
    const bool leadsOut = !boundary.empty() && fs::is_symlink(path, error) && !isWithin(identityOf(path), boundary);
    if (leadsOut || isFile(path)) {
      files.push_back(path.string());
    } else if (name != ".git" && isFolder(path)) {
      listFiles(path, boundary, entered, files);
    }
  }
}

// A chart's folder, with the dependencies that it does not hold itself.
struct Assembly {
  std::string path;  // a folder or an archive
  Strings files;
  Value description;  // set if it must be rewritten, to leave out what is missing
  std::vector<Assembly> added;
};

class ChartRenderer {
 public:
  ChartRenderer(Input& input, ChartShelf& shelf, const Setup& setup) : input_(input), shelf_(shelf), setup_(setup) {}

  std::string run() {
    const auto path = input_.helm.remote ? obtain(*input_.helm.remote, "installs", Path()) : std::optional(input_.path);
    if (!path) return {};
    const Assembly chart = assemble(*path, Path(), 0);
    if (!staysInside_) return {};
    Strings options = optionsFor();
    Fingerprint key;
    key.addProgram("helm");
    addTo(key, chart);
    for (const std::string& file : input_.values) key.addFile(file);
    for (const InlineValues& values : input_.helm.values) key.add(toJson(values.tree));
    key.add(
        toJson(Value::list({Value::listOf(options), Value::listOf(input_.helm.postRenderers), input_.helm.release})));
    try {
      return renderOnce(key, [&] { return render(chart, std::move(options)); });
    } catch (const InputError& fault) {
      if (mentions(fault.what(), "is not on PATH")) throw;
      if (!input_.gaps.empty()) {
        input_.gaps.front().reason += ", and does not render without it";
      } else if (!input_.doubt.empty() ||
                 std::ranges::any_of(input_.helm.values, holdsPlaceholder, &InlineValues::tree)) {
        input_.gaps.push_back(
            {fmt::format("does not render without the values that only its cluster has ({})", fault.what()),
             "render it yourself, and pipe that to `podberth lint -`", Path()});
      } else {
        throw;
      }
      return {};
    }
  }

 private:
  std::optional<std::string> obtain(const RemoteChart& chart, std::string_view verb, const Path& values) {
    try {
      if (auto path = shelf_.find(chart)) return path;
      const bool canFetch = mentions(chart.repository, "://") && !setup_.options.input.fetchCharts;
      input_.gaps.push_back({fmt::format("{} chart {}, which is not here", verb, chart.text()),
                             canFetch ? kFetchIt : "put that version of the chart in the repository", values});
    } catch (const InputError& fault) {
      input_.gaps.push_back(
          {fmt::format("{} chart {}, which cannot be downloaded: {}", verb, chart.text(), fault.what()),
           "see that `helm pull` can get it", values});
    }
    return std::nullopt;
  }

  static bool holdsDependency(const std::string& folder, const std::string& name) {
    static const Pattern kVersioned(R"(-v?\d.*\.tgz)");
    const fs::path own = fs::path(folder) / "charts";
    return std::ranges::any_of(namesIn(own), [&](const std::string& entry) {
      return isFolder(own / entry) ? readChartFile((own / entry).string())["name"].text == name
                                   : entry.starts_with(name) && kVersioned.matches(entry.substr(name.size()));
    });
  }

  // The first of its conditions that is set decides.
  bool isSwitchedOff(const Value& dependency, const Path& under) {
    if (!values_) values_ = mergedValues(input_);
    for (const std::string_view condition : split(dependency["condition"].text, ',')) {
      const Field setting = Field(valueAt(*values_, under)).follow(trim(condition));
      if (setting->kind == Value::Kind::Bool)
        return !setting->isTrue() && std::ranges::none_of(optionsFor(), [&](const std::string& option) {
          return mentions(option, trim(condition));
        });
    }
    return false;
  }

  Assembly assemble(const std::string& path, const Path& under, int depth) {
    constexpr int kDeepest = 8;
    Assembly chart{path, isFolder(path) ? filesOfChart(path, input_.boundary) : Strings{path}};
    if (!isFolder(path)) return chart;
    staysInside_ = staysInside_ && std::ranges::all_of(chart.files, [&](const std::string& file) {
                     return !fs::is_symlink(file) || mayRead(file, input_);
                   });
    Value description = readChartFile(path);
    Value kept = Value::list();
    for (const Value& dependency : description["dependencies"].items()) {
      const std::string& repository = dependency["repository"].text;
      const Path values = under / (dependency.has("alias") ? dependency["alias"] : dependency["name"]).text;
      const std::string local = repository.starts_with("file://")
                                    ? tidy(fs::path(path) / repository.substr(std::string_view("file://").size()))
                                    : "";
      std::optional<std::string> found;
      if (holdsDependency(path, dependency["name"].text)) {
        kept.append(dependency);
      } else if (!local.empty() && depth < kDeepest && isFile(fs::path(local) / "Chart.yaml")) {
        staysInside_ = staysInside_ && mayRead(local, input_);
        if (staysInside_) found = local;
      } else if (!isSwitchedOff(dependency, under)) {
        found = obtain({repository, dependency["name"].text, dependency["version"].text}, "depends on", values);
      }
      if (!found) continue;
      kept.append(dependency);
      chart.added.push_back(assemble(*found, values, depth + 1));
    }
    if (kept.children.size() < description["dependencies"].children.size()) {
      description.set("dependencies", std::move(kept));
      chart.description = std::move(description);
    }
    return chart;
  }

  static void addTo(Fingerprint& key, const Assembly& chart) {
    for (const std::string& file : chart.files) key.addFile(file);
    key.add(toJson(chart.description));
    for (const Assembly& added : chart.added) addTo(key, added);
  }

  static void copyTo(const Assembly& chart, const fs::path& to, const Scratch& scratch) {
    if (!isFolder(chart.path)) {
      scratch.write(to.string() + ".tgz", readBytes(chart.path));
      return;
    }
    for (const std::string& file : chart.files) {
      const fs::path name = fs::path(file).lexically_relative(chart.path);
      if (chart.description.isNull() || name != "requirements.yaml") scratch.write(to / name, readBytes(file));
    }
    if (!chart.description.isNull()) scratch.write(to / "Chart.yaml", toJson(stringlyVersioned(chart.description)));
    for (std::size_t i = 0; i < chart.added.size(); ++i)
      copyTo(chart.added[i], to / "charts" / fmt::format("added-{}", i), scratch);
  }

  // YAML's `version: 1.0` is a string to helm, but JSON's is not.
  static Value stringlyVersioned(Value value) {
    if (value.kind == Value::Kind::Number) value.kind = Value::Kind::String;
    for (Value& child : value.children) child = stringlyVersioned(std::move(child));
    return value;
  }

  Strings optionsFor() const {
    Strings options = input_.helm.options;
    const auto& minor = setup_.policy().minorVersion;
    if (!input_.helm.kubeVersion.empty() || minor)
      options.push_back("--kube-version=" +
                        (input_.helm.kubeVersion.empty() ? fmt::format("1.{}.0", *minor) : input_.helm.kubeVersion));
    const std::string& inNamespace = input_.inNamespace.empty() ? setup_.options.input.inNamespace : input_.inNamespace;
    if (!inNamespace.empty()) options.push_back("--namespace=" + inNamespace);

    return options;
  }

  std::string render(const Assembly& chart, Strings options) const {
    const Scratch scratch;
    const bool isAsItLies = chart.added.empty() && chart.description.isNull();
    if (!isAsItLies) copyTo(chart, "chart", scratch);
    Strings command{"helm", "template"};
    if (isDnsSubdomain(input_.helm.release)) command.push_back(input_.helm.release);
    command.push_back(asArgument(isAsItLies ? chart.path : (scratch.path() / "chart").string()));
    for (const std::string& file : input_.values) command.push_back("--values=" + csvField(asArgument(file)));
    for (const InlineValues& values : input_.helm.values)
      command.push_back("--values=" +
                        csvField(scratch.write(fmt::format("values-{}.json", command.size()), toJson(values.tree))));
    std::ranges::move(options, std::back_inserter(command));
    // A schema can make helm fetch other schemas. helm has had the option since 3.16.
    if (input_.deployer) command.emplace_back("--skip-schema-validation");
    auto result = runProgram(command);
    if (result && input_.deployer && mentions(result->errors, "unknown flag: --skip-schema"))
      result = runProgram({command.begin(), command.end() - 1});
    std::string text = outputOf(std::move(result), "helm", input_, fs::path(input_.path) / "Chart.yaml");
    for (const Value& kustomization : input_.helm.postRenderers) text = postRendered(text, kustomization, input_);
    return text;
  }

  Input& input_;
  ChartShelf& shelf_;
  const Setup& setup_;
  std::optional<Value> values_;
  bool staysInside_ = true;
};

}  // namespace

std::string renderChart(Input& input, ChartShelf& shelf, const Setup& setup) {
  return ChartRenderer(input, shelf, setup).run();
}

Value mergedValues(const Input& input) {
  Value values = Value::map();
  for (const std::string& file : valuesFilesOf(input)) {
    try {
      for (const Chunk& chunk : splitDocuments(readFile(file))) mergeInto(values, parseChunk(chunk));
    } catch (const InputError&) {
      continue;  // helm says what is wrong with it
    }
  }
  for (const InlineValues& more : input.helm.values) mergeInto(values, more.tree);
  return values;
}

Strings valuesFilesOf(const Input& input) {
  Strings files = input.values;
  const fs::path own = fs::path(input.path) / "values.yaml";
  if (!input.helm.remote && !input.path.empty() && isFile(own) &&
      (input.boundary.empty() || isWithin(identityOf(own), input.boundary)))
    files.insert(files.begin(), tidy(own));
  return files;
}

Strings filesOfChart(const std::string& folder, const std::string& boundary) {
  Strings files;
  std::set<std::string> entered;
  listFiles(folder, boundary, entered, files);
  return files;
}

}  // namespace podberth
