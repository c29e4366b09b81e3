#include <fmt/format.h>
#include "lint/gitops/deployed_sources.h"
#include "lint/io/paths.h"
#include "lint/render/helm/helm.h"
#include "lint/render/secrets.h"
#include "lint/source/chart_folder.h"
#include "rules/document/write.h"

namespace podberth {

namespace {

class ReleaseReader {
 public:
  ReleaseReader(const ManifestPtr& release, const Checkout& checkout, ManifestIndex& index)
      : release_(release), spec_(release->spec()), checkout_(checkout), index_(index) {}

  DeployedSources read() {
    constexpr std::size_t kLongestName = 53;
    const std::string& target = spec_["targetNamespace"].text;
    chart_.inNamespace = target.empty() ? release_->inNamespace() : target;
    helm_.release = spec_.has("releaseName")
                        ? spec_["releaseName"].text
                        : ((target.empty() ? "" : target + "-") + release_->name()).substr(0, kLongestName);
    if (!spec_["test"]["enable"].isTrue()) helm_.options.emplace_back("--skip-tests");
    findChart();
    for (const Value& reference : spec_["valuesFrom"].items()) {
      if (!reference.has("targetPath")) readValuesFrom(reference);
    }
    if (spec_["values"].isMap()) helm_.values.push_back({spec_["values"], release_, Path() / "spec" / "values"});
    for (const Value& reference : spec_["valuesFrom"].items()) {
      if (reference.has("targetPath")) readValuesFrom(reference);
    }
    for (const Value& renderer : spec_["postRenderers"].items())
      helm_.postRenderers.push_back(inlinePartsOf(renderer["kustomize"]));
    deployed_.inputs.push_back(std::move(chart_));
    return std::move(deployed_);
  }

 private:
  ManifestPtr lookUp(const std::string& kind, const Value& reference) {
    ManifestPtr found = index_.find(*release_, kind, reference);
    if (found) deployed_.used.push_back(found);
    return found;
  }

  void lacks(const Value& reference) {
    chart_.gaps.push_back({fmt::format("takes its chart from {} {}, which is not in the input", reference["kind"].text,
                                       reference["name"].text),
                           "lint the folder that holds both", Path()});
  }

  void findChart() {
    const Value& reference = spec_["chartRef"];
    if (!reference.isMap()) {
      findChart(spec_["chart"]["spec"]);
    } else if (const ManifestPtr source = lookUp(reference["kind"].text, reference); !source) {
      lacks(reference);
    } else if (source->kind() == "HelmChart") {
      findChart(source->spec());
    } else {
      const Value& own = source->spec();
      const Value& version = own["ref"][own["ref"].has("digest") ? "digest" : "semver"];
      helm_.remote = {own["url"].text, "", (version.isNull() ? own["ref"]["tag"] : version).text,
                      own["insecure"].isTrue()};
    }
  }

  void findChart(const Value& spec) {
    const Value& reference = spec["sourceRef"];
    const std::string& name = spec["chart"].text;
    const ManifestPtr source = lookUp(reference["kind"].text, reference);
    const Value& own = source ? source->spec() : Value::null();
    const bool isRemote = reference["kind"].text == "HelmRepository";
    const auto path = isRemote || checkout_.isAnother(own["url"].text) ? std::nullopt : checkout_.find(name);
    if (isRemote && !source) {
      lacks(reference);
    } else if (isRemote) {
      helm_.remote = {own["url"].text, name, spec["version"].text == "*" ? "" : spec["version"].text,
                      own["insecure"].isTrue()};
    } else if (path && (path->ends_with(".tgz") || isChart(*path))) {
      chart_.path = *path;
    } else {
      chart_.gaps.push_back(absentPath(own["url"].text, name, checkout_));
    }
    for (const std::string& file :
         spec.has("valuesFile") ? Strings{spec["valuesFile"].text} : spec["valuesFiles"].strings()) {
      if (const auto found = isRemote ? std::nullopt : checkout_.find(file)) {
        helm_.valuesFiles.push_back(*found);
      } else if (file != "values.yaml" && !spec["ignoreMissingValuesFiles"].isTrue()) {
        chart_.missingValues = "the values in " + file;
      }
    }
    helm_.replacesOwnValues = !helm_.valuesFiles.empty() && chart_.missingValues.empty();
  }

  void readValuesFrom(const Value& reference) {
    const std::string& kind = reference["kind"].text;
    const std::string key = reference.has("valuesKey") ? reference["valuesKey"].text : "values.yaml";
    const ManifestPtr holder = lookUp(kind, reference);
    const auto text = holder ? entryText(*holder->field, key) : std::nullopt;
    const bool isSecret = kind == "Secret";
    if (!text && reference["optional"].isTrue() && !isSecret) return;
    if (reference.has("targetPath")) {
      const bool isKnown = text && !isSecret && !isPlaceholder(*text);
      helm_.options.push_back(
          fmt::format("--set={}={}", reference["targetPath"].text, isKnown ? trim(*text) : kHiddenValue));
      return;
    }
    Value values = isSecret ? hiddenValues(text.value_or("")) : parseValues(text.value_or("unknown"));
    if (values.isMap()) {
      helm_.values.push_back({std::move(values), isSecret ? release_ : holder,
                              isSecret ? Path() / "spec" / "valuesFrom" : Path() / "data" / key});
    } else if (text || !reference["optional"].isTrue()) {
      chart_.missingValues = fmt::format("the values in {} {}", kind, reference["name"].text);
    }
  }

  // Only what is written out, since a path would have kustomize read a file.
  static Value inlinePartsOf(const Value& settings) {
    Value patches = Value::list();
    for (const Value& patch : settings["patches"].items())
      patches.append(Value::map({{"patch", patch["patch"]}, {"target", patch["target"]}}));
    for (const Value& patch : settings["patchesStrategicMerge"].items())
      patches.append(Value::map({{"patch", toJson(patch)}}));
    for (const Value& patch : settings["patchesJson6902"].items())
      patches.append(Value::map({{"patch", toJson(patch["patch"])}, {"target", patch["target"]}}));
    return Value::map({{"patches", patches}, {"images", settings["images"]}});
  }

  const ManifestPtr& release_;
  const Value& spec_;
  const Checkout& checkout_;
  ManifestIndex& index_;
  Input chart_ = Input::renderedBy(std::make_shared<HelmRenderer>(), "");
  HelmRenderer& helm_ = *chart_.as<HelmRenderer>();
  DeployedSources deployed_;
};

}  // namespace

DeployedSources sourcesOfHelmRelease(const ManifestPtr& release, const Checkout& checkout, ManifestIndex& index) {
  const bool namesChart = release->spec().has("chart") || release->spec().has("chartRef");
  // With no chart, it is a patch for another.
  return namesChart ? ReleaseReader(release, checkout, index).read() : DeployedSources();
}

}  // namespace podberth
