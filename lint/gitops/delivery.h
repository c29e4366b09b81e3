#pragma once

#include "lint/gitops/checkout.h"
#include "lint/gitops/manifests.h"

namespace podberth {

// What a HelmRelease, a Flux Kustomization, an Application or an ApplicationSet installs. Nothing is rendered yet.
struct Delivery {
  std::vector<Input> inputs;
  std::vector<ManifestPtr> applications;  // of an ApplicationSet
  std::vector<ManifestPtr> used;          // the sources, ConfigMaps and Secrets that had a say
  Strings read;                           // the files of a git generator, and an Application's overrides
  std::vector<Gap> gaps;
};

Delivery deliveryOfHelmRelease(const ManifestPtr& release, const Checkout& checkout, ManifestIndex& index);
Delivery deliveryOfKustomization(const ManifestPtr& kustomization, const Checkout& checkout, ManifestIndex& index);
Delivery deliveryOfApplication(const ManifestPtr& application, const Checkout& checkout);
Delivery deliveryOfApplicationSet(const ManifestPtr& set, const Checkout& checkout);

// Where a path in a Flux source lies in its repository. An ArtifactGenerator may have copied it from elsewhere.
std::string pathInRepository(const ManifestPtr& source, const Value& reference, const std::string& path);
// For a path in a Git source that is not in this checkout.
Gap absentPath(std::string_view url, std::string_view path, const Checkout& checkout);
// Null unless the text is a YAML map. An empty text is an empty one.
Value parseValues(std::string_view text);

}  // namespace podberth
