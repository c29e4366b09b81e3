#pragma once

#include "lint/gitops/checkout.h"
#include "lint/gitops/manifests.h"

namespace podberth {

// What a HelmRelease, a Flux Kustomization, an Application or an ApplicationSet installs. Nothing is rendered yet.
struct DeployedSources {
  std::vector<Input> inputs;
  std::vector<ManifestPtr> applications;  // of an ApplicationSet
  std::vector<ManifestPtr> used;          // the sources, ConfigMaps and Secrets that it refers to
  Strings read;                           // the files of a git generator, and an Application's overrides
  std::vector<Gap> gaps;

  // Adds an input, and gives it with its renderer.
  template <class Tool>
  std::pair<Input&, Tool&> add(std::string path) {
    const auto renderer = std::make_shared<Tool>();
    return {inputs.emplace_back(Input::renderedBy(renderer, std::move(path))), *renderer};
  }
};

DeployedSources sourcesOfHelmRelease(const ManifestPtr& release, const Checkout& checkout, ManifestIndex& index);
DeployedSources sourcesOfKustomization(const ManifestPtr& kustomization, const Checkout& checkout,
                                       ManifestIndex& index);
DeployedSources sourcesOfTerraformRelease(const ManifestPtr& release, const Checkout& checkout);
DeployedSources sourcesOfApplication(const ManifestPtr& application, const Checkout& checkout);
DeployedSources sourcesOfApplicationSet(const ManifestPtr& set, const Checkout& checkout);

// Where a path in a Flux source lies in its repository. An ArtifactGenerator may have copied it from elsewhere.
std::string pathInRepository(const ManifestPtr& source, const Value& reference, const std::string& path);
// For a path in a Git source that is not in this checkout.
Gap absentPath(std::string_view url, std::string_view path, const Checkout& checkout);
// Null unless the text is a YAML map. An empty text is an empty one.
Value parseValues(std::string_view text);

}  // namespace podberth
