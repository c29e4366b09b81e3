#include <algorithm>
#include "lint/gitops/deployed_sources.h"
#include "lint/io/gitignore.h"
#include "lint/io/paths.h"
#include "lint/render/kustomize/kustomize.h"
#include "lint/source/chart_folder.h"
#include "lint/source/kustomization.h"
#include "lint/source/recognise.h"

namespace podberth {

namespace {

// As Flux does for a folder with no kustomization: every manifest below it, and each folder that has one.
void gatherResources(const fs::path& folder, const fs::path& relative, const Checkout& checkout, const GitIgnore& outer,
                     Value& resources) {
  const GitIgnore rules = outer.entering(identityOf(folder / relative));
  for (const std::string& name : namesIn(folder / relative)) {
    std::error_code error;
    const fs::path path = folder / relative / name;
    if (name.starts_with('.') || !checkout.findFrom(folder.string(), (relative / name).string())) continue;
    if (rules.ignores(identityOf(path), isFolder(path))) continue;
    if (isFolder(path) ? kustomizationFileIn(path).has_value()
                       : (name.ends_with(".yaml") || name.ends_with(".yml")) && seemsToHoldObjects(path.string())) {
      resources.append((relative / name).string());
    } else if (isFolder(path) && !fs::is_symlink(path, error) && !isChart(path)) {
      gatherResources(folder, relative / name, checkout, rules, resources);
    }
  }
}

Substitution substitutionOf(const Manifest& kustomization, ManifestIndex& index, DeployedSources& deployed) {
  Substitution substitution;
  const auto define = [&](const Value& variable) {
    std::string& value = substitution.variables[variable.key] = variable.text;
    std::erase(value, '\n');
  };
  const Value& settings = kustomization.spec()["postBuild"];
  for (const Value& reference : settings["substituteFrom"].items()) {
    const ManifestPtr holder = index.find(kustomization, reference["kind"].text, reference);
    if (!holder) {
      substitution.isIncomplete =
          substitution.isIncomplete || !reference["optional"].isTrue() || reference["kind"].text == "Secret";
      continue;
    }
    deployed.used.push_back(holder);
    for (const char* part : {"data", "stringData"}) {
      for (const Value& variable : (*holder->field)[part].members()) {
        if (holder->kind() != "Secret") {
          define(variable);
          continue;
        }
        substitution.variables.erase(variable.key);
        substitution.hidden.push_back(variable.key);
      }
    }
  }
  std::ranges::for_each(settings["substitute"].members(), define);
  return substitution;
}

Value editsOf(const Manifest& kustomization, const std::string& folder) {
  const Value& spec = kustomization.spec();
  Value edits = Value::map();
  if (!spec["targetNamespace"].text.empty()) edits.set("namespace", spec["targetNamespace"]);
  for (const char* name : {"patches", "images", "components", "namePrefix", "nameSuffix"}) {
    if (!spec[name].isEmpty()) edits.set(name, spec[name]);
  }
  if (Value* components = spec["ignoreMissingComponents"].isTrue() ? edits.find("components") : nullptr)
    std::erase_if(components->children, [&](const Value& one) { return !isFolder(fs::path(folder) / one.text); });
  Value labels = spec["commonMetadata"]["labels"].isMap() ? spec["commonMetadata"]["labels"] : Value::map();
  labels.set("kustomize.toolkit.fluxcd.io/name", kustomization.name());
  labels.set("kustomize.toolkit.fluxcd.io/namespace",
             kustomization.inNamespace().empty() ? "flux-system" : kustomization.inNamespace());
  edits.set("labels", Value::list({Value::map({{"pairs", labels}})}));
  return edits;
}

}  // namespace

DeployedSources sourcesOfKustomization(const ManifestPtr& kustomization, const Checkout& checkout,
                                       ManifestIndex& index) {
  DeployedSources deployed;
  const Value& spec = kustomization->spec();
  // With neither, it is a patch for another.
  if (!spec.has("sourceRef") && !spec.has("path")) return deployed;
  const std::string& kind = spec["sourceRef"]["kind"].text;
  const ManifestPtr source = index.find(*kustomization, kind, spec["sourceRef"]);
  const std::string url = source ? source->spec()["url"].text : "";
  const std::string path = pathInRepository(source, spec["sourceRef"], spec["path"].text);
  // An artifact is often made from this repository, but the top of one says nothing of where.
  const bool isOwn = !checkout.isAnother(url) && (kind == "GitRepository" || tidy(path) != ".");
  const auto folder = isOwn ? checkout.find(path) : std::nullopt;
  if (!folder || !isFolder(*folder)) {
    deployed.gaps.push_back(absentPath(
        url, isOwn || checkout.isAnother(url) ? path : kind + " " + spec["sourceRef"]["name"].text, checkout));
    return deployed;
  }
  KustomizeRenderer& renderer = deployed.add<KustomizeRenderer>(*folder).second;
  renderer.edits = editsOf(*kustomization, *folder);
  if (!kustomizationFileIn(*folder))
    gatherResources(*folder, {}, checkout, GitIgnore::above(identityOf(*folder), ".sourceignore"),
                    renderer.edits.set("resources", Value::list()));
  if (spec.has("postBuild")) renderer.substitution = substitutionOf(*kustomization, index, deployed);
  return deployed;
}

}  // namespace podberth
