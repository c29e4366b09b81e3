#include "lint/render/helmfile/releases.h"

#include <fmt/format.h>

#include "lint/render/helm/helm.h"
#include "lint/source/chart_folder.h"

namespace podberth {
namespace {

// One entry of a release's values.
struct ValuesLayer {
  std::string file;  // empty if it is written in the helmfile
  InlineValues values;
  std::optional<std::size_t> pending;  // its template
};

struct ReleaseDraft {
  HelmfileRelease release;
  HelmfileSources sources;
  std::vector<ValuesLayer> layers;
};

void gatherTemplated(Value& value, bool isDeep, std::vector<std::string*>& texts) {
  if (value.isString() && mentions(value.text, "{{")) texts.push_back(&value.text);
  for (Value& child : value.children) {
    if (isDeep || child.isString()) gatherTemplated(child, isDeep, texts);
  }
}

// helmfile looks these up in a vault or the like.
void hideReferences(Value& value) {
  if (value.isString() && mentions(value.text, "ref+") && mentions(value.text, "://")) value.text = kUnknownValue;
  for (Value& child : value.children) hideReferences(child);
}

std::string escapedForSet(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped.append(contains(std::string_view(",{}\\"), c) ? "\\" : "").append(1, c);
  return escaped;
}

class ReleaseList {
 public:
  ReleaseList(HelmfileState state, const Boundary& boundary) : state_(std::move(state)), boundary_(boundary) {
    for (HelmfileRelease& release : state_.releases) drafts_.push_back({std::move(release), state_.sources});
  }

  void addTo(HelmfileCharts& charts) {
    // A field may use another that is itself a template.
    for (int pass = 0; pass < 3; ++pass) fillFields();
    for (const ReleaseDraft& draft : drafts_) {
      if (isInstalled(draft.release.spec)) continue;
      charts.switchedOff.push_back(state_.pathOf(draft.release.spec["chart"].text));
      for (const Value& entry : draft.release.spec["values"].items()) {
        if (entry.isString()) charts.switchedOff.push_back(state_.pathOf(entry.text));
      }
    }
    std::erase_if(drafts_, [this](const ReleaseDraft& draft) { return !isInstalled(draft.release.spec); });
    for (ReleaseDraft& draft : drafts_) readValues(draft);
    runTemplates(templates_);
    for (ReleaseDraft& draft : drafts_) {
      if (auto input = inputOf(draft)) charts.inputs.push_back(std::move(*input));
    }
    if (!drafts_.empty() || !state_.sources.gap) return;
    Input& whole = charts.inputs.emplace_back(Input::renderedBy(std::make_shared<HelmRenderer>(), ""));
    whole.declaredAt = Location::ofFile(state_.file);
    whole.files.settings = state_.sources.files;
    whole.gaps = {*state_.sources.gap};
  }

 private:
  void fillFields() {
    static const StringViews kTemplated{"name", "namespace", "chart", "version", "labels", "values", "secrets"};
    std::vector<HelmfileTemplate> templates;
    std::vector<std::pair<ReleaseDraft*, std::string*>> targets;
    for (ReleaseDraft& draft : drafts_) {
      std::vector<std::string*> texts;
      for (Value& field : draft.release.spec.children) {
        if (const bool isDeep = field.key.ends_with("Template"); isDeep || contains(kTemplated, field.key))
          gatherTemplated(field, isDeep, texts);
      }
      for (std::string* text : texts) {
        templates.push_back(state_.templateOf(*text, state_.file, draft.release.spec, boundary_, draft.sources));
        targets.emplace_back(&draft, text);
      }
    }
    runTemplates(templates);
    for (std::size_t i = 0; i < templates.size(); ++i) {
      const auto [draft, text] = targets[i];
      *text = templates[i].gap ? std::string(kUnknownValue) : templates[i].output;
      if (!draft->sources.gap) draft->sources.gap = templates[i].gap;
    }
  }

  bool isInstalled(const Value& spec) const {
    const std::string& condition = spec["condition"].text;
    const Field setting = Field(state_.values).follow(condition);
    return spec["installed"].text != "false" && trim(spec["installedTemplate"].text) != "false" &&
           (condition.empty() || setting->isTrue() || (setting->isNull() && state_.lacksValues) ||
            holdsPlaceholder(*setting));
  }

  void readValues(ReleaseDraft& draft) {
    const Value& spec = draft.release.spec;
    for (const char* key : {"valuesTemplate", "values", "secrets"}) {
      const std::span<const Value> entries = spec[key].items();
      const std::span<const Value> written = draft.release.written[key].items();
      for (std::size_t i = 0; i < entries.size(); ++i) {
        if (entries[i].isString()) readValuesFiles(entries[i].text, draft);
        if (!entries[i].isMap()) continue;
        // What it inherits comes first.
        const std::size_t fromEnd = entries.size() - i;
        const auto own =
            std::make_shared<const Value>(fromEnd <= written.size() ? written[written.size() - fromEnd] : Value());
        draft.layers.push_back({.values = {.tree = entries[i], .chunk = draft.release.chunk, .written = own}});
      }
    }
  }

  void readValuesFiles(const std::string& name, ReleaseDraft& draft) {
    const Value& spec = draft.release.spec;
    const std::string& handler = (spec.has("missingFileHandler") ? spec : state_.settings)["missingFileHandler"].text;
    const std::string path = state_.pathOf(name);
    const Strings files = helmfileMatches(path, boundary_);
    const bool isOwn = !mentions(name, ":") && boundary_.holds(path);
    if (files.empty() && isOwn) addUnique(draft.sources.files, path);
    if (files.empty() && (!isOwn || handler.empty() || handler == "Error"))
      draft.sources.missingValues = fmt::format("the values in {}, which is not in this repository",
                                                mentions(name, ":") ? "a remote file" : path);
    for (const std::string& file : files) {
      addUnique(draft.sources.files, file);
      if (isEncrypted(file)) {
        draft.sources.missingValues = fmt::format("the values in {}, which is encrypted", file);
        continue;
      }
      const Chunk chunk = Chunk::whole(boundary_.read(file));
      ValuesLayer& layer = draft.layers.emplace_back(file, InlineValues{.chunk = chunk});
      if (!file.ends_with(".gotmpl")) continue;
      layer.pending = templates_.size();
      templates_.push_back(state_.templateOf(chunk.text(), file, spec, boundary_, draft.sources));
    }
  }

  void addValues(ReleaseDraft& draft, HelmRenderer& helm) const {
    for (auto& [file, values, pending] : draft.layers) {
      if (!file.empty()) {
        const std::string text(values.chunk.text());
        values.tree = treeOf(pending ? templates_[*pending] : HelmfileTemplate{.file = file, .output = text},
                             values.chunk, draft.sources);
        // helm lays inline values over all files.
        if (!pending && helm.values.empty() && !mentions(text, "ref+")) {
          helm.valuesFiles.push_back(file);
          continue;
        }
        values.written = std::make_shared<const Value>(writtenIn(values.chunk));
      }
      hideReferences(values.tree);
      if (values.tree.isMap()) helm.values.push_back(std::move(values));
    }
    for (const std::string_view key : {"setTemplate", "set", "setString"}) {
      for (Value setting : draft.release.spec[key].items()) {
        hideReferences(setting);
        Strings items;
        for (const Value& item : setting["values"].items()) items.push_back(escapedForSet(item.text));
        std::string value = setting.has("values") ? "{" + join(items, ",") + "}" : escapedForSet(setting["value"].text);
        if (setting.has("file")) value = kUnknownValue;
        helm.options.push_back(
            fmt::format("--set{}={}={}", key == "setString" ? "-string" : "", setting["name"].text, value));
      }
    }
  }

  std::optional<RemoteChart> remoteOf(const Value& spec) const {
    const std::string& chart = spec["chart"].text;
    if (chart.starts_with("oci://")) return RemoteChart{chart, "", spec["version"].text};
    const std::size_t slash = chart.find('/');
    for (const Value& repository : state_.settings["repositories"].items()) {
      if (slash == std::string::npos || repository["name"].text != chart.substr(0, slash)) continue;
      const std::string& url = repository["url"].text;
      return RemoteChart{mentions(url, "://") ? url : "oci://" + url, chart.substr(slash + 1), spec["version"].text};
    }
    return std::nullopt;
  }

  // Empty for a folder of manifests or a kustomization, which is judged as it lies.
  std::optional<Input> inputOf(ReleaseDraft& draft) const {
    const Value& spec = draft.release.spec;
    const auto helm = std::make_shared<HelmRenderer>();
    Input input = Input::renderedBy(helm, "");
    helm->release = spec["name"].text;
    helm->installedAs = fmt::format("as release {} of {}{}", helm->release, state_.file,
                                    state_.isEnvironmentDeclared ? " for " + state_.environment : "");
    helm->kubeVersion = (spec.has("kubeVersion") ? spec : state_.settings)["kubeVersion"].text;
    helm->options = {"--skip-tests"};
    for (const std::string& version : (spec.has("apiVersions") ? spec : state_.settings)["apiVersions"].strings())
      helm->options.push_back("--api-versions=" + version);
    addValues(draft, *helm);
    for (const char* key : {"postRenderer", "jsonPatches", "strategicMergePatches", "transformers", "dependencies"}) {
      if (!spec[key].isEmpty() || !state_.settings["helmDefaults"][key].isEmpty())
        draft.sources.missingValues = fmt::format("its `{}`", key);
    }
    if (draft.sources.gap) input.gaps.push_back(*draft.sources.gap);

    const std::string& chart = spec["chart"].text;
    const std::string path = state_.pathOf(chart);
    if (isChart(path) || (path.ends_with(".tgz") && isFile(path))) {
      input.path = path;
    } else if (helm->remote = remoteOf(spec); !helm->remote) {
      if (!chart.empty() && isFolder(path) && boundary_.holds(path)) return std::nullopt;
      input.gaps.push_back({fmt::format("installs chart {}, which is not here", RemoteChart{chart}.text()),
                            "correct its path, or list its repository under `repositories`", Path()});
    }
    const std::string& inNamespace = (state_.settings.has("namespace") ? state_.settings : spec)["namespace"].text;
    if (!isPlaceholder(inNamespace)) input.inNamespace = inNamespace;
    const Value& name = draft.release.written["name"];
    input.declaredAt = name.isNull() ? Location::ofFile(state_.file) : draft.release.chunk.locate(name);
    input.files.settings = std::move(draft.sources.files);
    input.missingValues = std::move(draft.sources.missingValues);
    return input;
  }

  HelmfileState state_;
  const Boundary& boundary_;
  std::vector<ReleaseDraft> drafts_;
  std::vector<HelmfileTemplate> templates_;
};

}  // namespace

void addReleases(HelmfileState state, const Boundary& boundary, HelmfileCharts& into) {
  ReleaseList(std::move(state), boundary).addTo(into);
}

}  // namespace podberth
