#include <fmt/format.h>
#include <fnmatch.h>
#include <algorithm>
#include "lint/gitops/delivery.h"
#include "lint/input/kustomization.h"
#include "lint/io/paths.h"
#include "lint/render/kustomize.h"

namespace podberth {

namespace {

// Argo CD's globs may be several, as in {a.yaml,b/*}, and their * crosses folders.
bool matchesArgoGlob(std::string_view globs, const std::string& path) {
  if (globs.starts_with('{') && globs.ends_with('}')) globs = globs.substr(1, globs.size() - 2);
  return std::ranges::any_of(split(globs, ','), [&](std::string_view glob) {
    return ::fnmatch(std::string(trim(glob)).c_str(), path.c_str(), 0) == 0;
  });
}

class ApplicationReader {
 public:
  ApplicationReader(const ManifestPtr& application, const Checkout& checkout)
      : application_(application), spec_(Field(*application->field)["spec"]), checkout_(checkout) {}

  Delivery read() {
    for (const Field& source : spec_["sources"]->isEmpty() ? spec_.select("source") : spec_["sources"].items())
      readSource(source);
    for (Input& input : delivery_.inputs) {
      if (input.inNamespace.empty()) input.inNamespace = (*spec_)["destination"]["namespace"].text;
    }
    return std::move(delivery_);
  }

 private:
  void readSource(const Field& source) {
    const std::string& url = source["repoURL"]->text;
    const std::string& path = source["path"]->text;
    if (source->has("ref") && !source->has("path") && !source->has("chart")) return;
    const bool isRemoteChart = !source["chart"]->text.empty() || url.starts_with("oci://");
    const auto folder = isRemoteChart || checkout_.isAnother(url) ? std::nullopt : checkout_.find(path);
    if (source->has("plugin")) {
      delivery_.gaps.push_back({"is rendered by a plugin, which podberth does not run",
                                "render it yourself, and pipe that to `podberth lint -`"});
    } else if (isRemoteChart) {
      const std::string& version = source["targetRevision"]->text;
      readChart(source, "").helm.remote = {mentions(url, "://") ? url : "oci://" + url, source["chart"]->text,
                                           version == "*" || version == "HEAD" ? "" : version};
    } else if (!folder || !isFolder(*folder)) {
      readChart(source, "").gaps.push_back(absentPath(url, path, checkout_));
    } else if (isFile(fs::path(*folder) / "Chart.yaml") && !source->has("kustomize") && !source->has("directory")) {
      readChart(source, *folder);
    } else if (kustomizationFileIn(*folder)) {
      readKustomization((*source)["kustomize"], *folder);
    } else {
      readDirectory((*source)["directory"], *folder, {});
    }
    for (const std::string& name :
         {std::string(".argocd-source.yaml"), ".argocd-source-" + application_->name() + ".yaml"}) {
      if (folder && !delivery_.inputs.empty() && delivery_.inputs.back().path == *folder &&
          isFile(fs::path(*folder) / name))
        delivery_.inputs.back().doubt = "the overrides in " + name;
    }
  }

  // "$values/prod.yaml" starts at the top of the source whose `ref` is values.
  std::optional<std::string> valuesFile(const std::string& name, const std::string& folder) const {
    if (!name.starts_with('$')) {
      if (folder.empty()) return std::nullopt;
      return name.starts_with('/') ? checkout_.find(name) : checkout_.findFrom(folder, name);
    }
    const std::size_t slash = std::min(name.find('/'), name.size());
    for (const Value& source : (*spec_)["sources"].items()) {
      if (source["ref"].text == name.substr(1, slash - 1) && !checkout_.isAnother(source["repoURL"].text))
        return checkout_.find(name.substr(slash));
    }
    return std::nullopt;
  }

  Input& readChart(const Field& source, const std::string& folder) {
    const Field helm = source["helm"];
    Input& chart = delivery_.inputs.emplace_back(
        Input{.kind = Input::Kind::Chart, .path = folder, .inNamespace = helm["namespace"]->text});
    chart.helm = {helm["releaseName"] ? helm["releaseName"]->text : application_->name(),
                  helm["kubeVersion"]->text,
                  {"--skip-tests"}};
    for (const std::string& name : helm["valueFiles"]->strings()) {
      if (const auto file = valuesFile(name, folder); file && isFile(*file)) {
        chart.values.push_back(*file);
      } else if (name != "values.yaml" && (!helm["ignoreMissingValueFiles"]->isTrue() || mentions(name, "://"))) {
        chart.doubt = "the values in " + name;
      }
    }
    // Argo CD reads `values` only where there is no valuesObject.
    const Field written = helm[helm["valuesObject"] ? "valuesObject" : "values"];
    Value values = written->isMap() ? *written : parseValues(written->text);
    if (!values.isMap()) chart.doubt = "its `values`, which are no YAML map";
    if (!values.isEmpty()) chart.helm.values.push_back({std::move(values), application_, written.path()});
    for (const Value& parameter : helm["parameters"]->items()) {
      const std::string& value = parameter["value"].text;
      const bool isList = value.starts_with('{') && value.ends_with('}');
      chart.helm.options.push_back(fmt::format("--set{}={}={}", parameter["forceString"].isTrue() ? "-string" : "",
                                               parameter["name"].text,
                                               isList ? value : join(split(value, ','), "\\,")));
    }
    for (const std::string& version : helm["apiVersions"]->strings())
      chart.helm.options.push_back("--api-versions=" + version);
    if (!helm["fileParameters"]->isEmpty()) chart.doubt = "its fileParameters";
    return chart;
  }

  void readKustomization(const Value& settings, const std::string& folder) {
    Value edits = Value::map();
    for (const char* name : {"namespace", "namePrefix", "nameSuffix", "commonAnnotations", "patches", "components"}) {
      if (!settings[name].isEmpty()) edits.set(name, settings[name]);
    }
    if (settings["commonLabels"].isMap())
      edits.set("labels",
                Value::list({Value::map({{"pairs", settings["commonLabels"]},
                                         {"includeSelectors", !settings["labelWithoutSelector"].isTrue()},
                                         {"includeTemplates", settings["labelIncludeTemplates"].isTrue()}})}));
    Value replicas = Value::list();
    for (const Value& one : settings["replicas"].items())
      replicas.append(Value::map({{"name", one["name"]}, {"count", one["count"].integer()}}));
    if (!replicas.isEmpty()) edits.set("replicas", replicas);
    listParts(delivery_.inputs.emplace_back(
        Input{.kind = Input::Kind::Kustomization, .path = folder, .kustomize = {std::move(edits)}}));
  }

  void readDirectory(const Value& settings, const std::string& folder, const fs::path& relative) {
    for (const std::string& name : namesIn(fs::path(folder) / relative)) {
      std::error_code error;
      const std::string own = (relative / name).string();
      const auto path = checkout_.findFrom(folder, own);
      if (!path) continue;
      if (isFolder(*path)) {
        if (settings["recurse"].isTrue() && !fs::is_symlink(fs::path(folder) / own, error))
          readDirectory(settings, folder, own);
        continue;
      }
      if (matchesArgoGlob(settings["exclude"].text, own) ||
          (!settings["include"].text.empty() && !matchesArgoGlob(settings["include"].text, own)))
        continue;
      if (name.ends_with(".jsonnet"))
        delivery_.gaps.push_back({fmt::format("installs {}, which is jsonnet", *path),
                                  "render it with `jsonnet -y`, and pipe that to `podberth lint -`"});
      if (name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json"))
        delivery_.inputs.push_back({Input::Kind::File, *path, true});
    }
  }

  const ManifestPtr& application_;
  Field spec_;
  const Checkout& checkout_;
  Delivery delivery_;
};

}  // namespace

Delivery deliveryOfApplication(const ManifestPtr& application, const Checkout& checkout) {
  return ApplicationReader(application, checkout).read();
}

}  // namespace podberth
