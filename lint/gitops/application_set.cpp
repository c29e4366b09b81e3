#include <fmt/format.h>
#include <fnmatch.h>
#include <algorithm>
#include <cctype>
#include "lint/gitops/deployed_sources.h"
#include "lint/gitops/templating.h"
#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "lint/render/helm/helm.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"

namespace podberth {

namespace {

constexpr std::size_t kMostApplications = 2000;
using ParameterSets = std::vector<Value>;

std::string normalized(const std::string& name) {
  std::string result = lowercase(name);
  std::ranges::replace_if(result, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '-');
  return result;
}

class Generators {
 public:
  Generators(bool isGo, const Checkout& checkout, Strings& read)
      : isGo_(isGo), templating_(isGo), checkout_(checkout), read_(read) {}

  // Throws InputError for one that needs something outside the repository.
  ParameterSets run(const Value& generator) const {
    const auto kind = std::ranges::find_if(generator.members(), [](const Value& one) { return one.key != "selector"; });
    if (kind == generator.members().end()) return {};
    ParameterSets sets = unfiltered(*kind);
    if (sets.size() > kMostApplications)
      throw InputError({}, fmt::format("it makes more than the limit of {} Applications", kMostApplications));
    if (const auto selector = LabelSelector::read(generator["selector"]))
      std::erase_if(sets,
                    [&](const Value& set) { return !selector->matches(readLabels(Templating(false).shaped(set))); });
    return sets;
  }

 private:
  ParameterSets unfiltered(const Value& settings) const {
    if (settings.key == "list") return ofList(settings);
    if (settings.key == "git") return withValues(ofGit(settings), settings["values"]);
    if (settings.key == "matrix") return ofMatrix(settings["generators"]);
    if (settings.key == "merge") return ofMerge(settings);
    throw InputError({}, fmt::format("its {} generator needs what only Argo CD can ask", settings.key));
  }

  ParameterSets ofList(const Value& settings) const {
    ParameterSets sets;
    const Value written =
        parseValues("elements: " + (settings["elementsYaml"].text.starts_with('[') ? "" : std::string("\n")) +
                    settings["elementsYaml"].text);
    for (const Value* elements : {&settings["elements"], &written["elements"]}) {
      for (const Value& element : elements->items()) sets.push_back(templating_.shaped(element));
    }
    return sets;
  }

  // Every folder or file below the top, but for hidden ones.
  void walk(const std::string& top, const fs::path& relative, bool folders, Strings& found) const {
    for (const std::string& name : namesIn(fs::path(top) / relative)) {
      std::error_code error;
      const fs::path path = fs::path(top) / relative / name;
      if (name.starts_with('.') || fs::is_symlink(path, error)) continue;
      if (isFolder(path) == folders) found.push_back((relative / name).string());
      if (isFolder(path)) walk(top, relative / name, folders, found);
    }
  }

  Value pathParameters(const fs::path& folder, const std::string& file, const std::string& under) const {
    const Strings steps(folder.begin(), folder.end());
    Value path = Value::map(
        {{"basename", folder.filename().string()}, {"basenameNormalized", normalized(folder.filename().string())}});
    if (!file.empty()) mergeInto(path, Value::map({{"filename", file}, {"filenameNormalized", normalized(file)}}));
    if (isGo_) mergeInto(path, Value::map({{"path", folder.string()}, {"segments", Value::listOf(steps)}}));
    Value all = Value::map({{"path", path}});
    all = templating_.shaped(under.empty() ? all : Value::map({{under, all}}));
    const std::string name = under.empty() ? "path" : under + ".path";
    if (!isGo_) all.set(name, folder.string());
    for (std::size_t i = 0; !isGo_ && i < steps.size(); ++i) all.set(fmt::format("{}[{}]", name, i), steps[i]);
    return all;
  }

  ParameterSets ofGit(const Value& settings) const {
    if (checkout_.isAnother(settings["repoURL"].text))
      throw InputError({}, "its git generator reads another repository");
    const bool folders = settings.has("directories");
    const std::span<const Value> patterns = settings[folders ? "directories" : "files"].items();
    const std::string& first = patterns.empty() ? Value::null().text : patterns.front()["path"].text;
    const std::string top =
        checkout_.rootFor(tidy(first.substr(0, first.find_last_of('/', first.find_first_of("*?[")) + 1)));
    Strings paths;
    walk(top, {}, folders, paths);
    ParameterSets sets;
    for (const std::string& path : paths) {
      const auto isListed = [&](bool excluded) {
        return std::ranges::any_of(patterns, [&](const Value& one) {
          return one["exclude"].isTrue() == excluded &&
                 ::fnmatch(tidy(one["path"].text).c_str(), path.c_str(), folders ? FNM_PATHNAME : 0) == 0;
        });
      };
      if (!isListed(false) || isListed(true)) continue;
      const Value own =
          pathParameters(folders ? fs::path(path) : fs::path(path).parent_path(),
                         folders ? "" : fs::path(path).filename().string(), settings["pathParamPrefix"].text);
      const std::vector<Chunk> chunks =
          folders ? std::vector<Chunk>() : splitDocuments(readFile(read_.emplace_back(tidy(fs::path(top) / path))));
      const Value contents = chunks.empty() ? Value() : parseChunk(chunks.front());
      for (const Value& entry : contents.isList() ? contents.items() : std::span(&contents, 1))
        mergeInto(sets.emplace_back(templating_.shaped(entry.isMap() ? entry : Value::map())), own);
    }
    if (sets.empty()) throw InputError({}, "its git generator finds nothing in this repository");
    return sets;
  }

  ParameterSets withValues(ParameterSets sets, const Value& values) const {
    if (values.isEmpty()) return sets;
    const std::vector<Value> filled = templating_.fill(Value::map({{"values", values}}), sets);
    for (std::size_t i = 0; i < sets.size(); ++i) mergeInto(sets[i], templating_.shaped(filled[i]));
    return sets;
  }

  // The second may use the parameters of the first.
  ParameterSets ofMatrix(const Value& pair) const {
    if (pair.items().size() != 2) throw InputError({}, "its matrix does not have two generators");
    const ParameterSets left = run(pair.children[0]);
    const std::vector<Value> seconds = templating_.fill(pair.children[1], left);
    ParameterSets sets;
    for (std::size_t i = 0; i < left.size() && sets.size() <= kMostApplications; ++i) {
      for (Value& right : run(seconds[i])) mergeInto(sets.emplace_back(std::move(right)), left[i]);
    }
    return sets;
  }

  ParameterSets ofMerge(const Value& settings) const {
    ParameterSets sets = run(settings["generators"].first());
    const Strings keys = settings["mergeKeys"].strings();
    for (const Value& generator : settings["generators"].items().subspan(sets.empty() ? 0 : 1)) {
      for (const Value& more : run(generator)) {
        for (Value& set : sets) {
          if (std::ranges::all_of(keys, [&](const std::string& key) { return sameValue(set[key], more[key]); }))
            mergeInto(set, more);
        }
      }
    }
    return sets;
  }

  bool isGo_;
  Templating templating_;
  const Checkout& checkout_;
  Strings& read_;
};

std::vector<Value> applicationsFrom(const Value& spec, const Value& generator, const Checkout& checkout,
                                    Strings& read) {
  const bool isGo = spec["goTemplate"].isTrue();
  Value pattern = spec["template"].isMap() ? spec["template"] : Value::map();
  for (const Value& settings : generator.members()) mergeInto(pattern, settings["template"]);
  if (isGo) pattern.set("patch", spec["templatePatch"]);
  std::vector<Value> applications = Templating(isGo).fill(pattern, Generators(isGo, checkout, read).run(generator));
  for (Value& application : applications) {
    Value patch = parseValues(application["patch"].text);
    moveTo(patch, spec["templatePatch"].keySpan);
    mergeInto(application, patch);
    application.set("kind", "Application");
    application.set("apiVersion", "argoproj.io/v1alpha1");
  }
  return applications;
}

}  // namespace

DeployedSources sourcesOfApplicationSet(const ManifestPtr& set, const Checkout& checkout) {
  DeployedSources deployed;
  for (const Value& generator : set->spec()["generators"].items()) {
    try {
      for (Value& application : applicationsFrom(set->spec(), generator, checkout, deployed.read)) {
        const auto document = std::make_shared<const Value>(std::move(application));
        deployed.applications.push_back(
            std::make_shared<const Manifest>(Manifest{set->input, set->chunk, document, Field(*document), set}));
      }
    } catch (const InputError& fault) {
      deployed.gaps.push_back({fmt::format("cannot be expanded: {}", fault.what()),
                               "pipe `argocd appset generate -o yaml` to `podberth lint -`"});
    }
  }
  // The template's own values would apply to it, so its chart is not to be judged at its defaults.
  const std::string& path = set->spec()["template"]["spec"]["source"]["path"].text;
  const auto folder = deployed.gaps.empty() || tidy(path) == "." ? std::nullopt : checkout.find(path);
  if (folder && isFile(fs::path(*folder) / "Chart.yaml"))
    deployed.add<HelmRenderer>(*folder).first.gaps = std::exchange(deployed.gaps, {});
  return deployed;
}

}  // namespace podberth
