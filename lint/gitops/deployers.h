#pragma once

#include "lint/gitops/deployed_sources.h"
#include "lint/source/renderer.h"

namespace podberth {

// A deployer is an object that installs others: a HelmRelease, a Flux Kustomization, an Application or the like.

// A quick test of the text. It may say yes wrongly, but never no.
bool mayHoldDeployer(std::string_view text);
// The same, for the files that an input is made from.
bool mayHoldDeployer(const Input& input);
// Tests its text if it has that yet, and else each file that it is made from.
bool anySourceText(const Input& input, bool (*test)(std::string_view));
std::vector<ManifestPtr> deployersIn(const InputPtr& input, const Policy& policy);
// Its inputs know their deployer and their boundary.
DeployedSources sourcesOf(const ManifestPtr& deployer, const Checkout& checkout, ManifestIndex& index,
                          RenderContext& context);

// Removes and returns those that are to be followed next. One that takes settings from a ConfigMap goes after
// whatever may install that, and only once `isAllRead`.
std::vector<ManifestPtr> takeNext(std::vector<ManifestPtr>& waiting, bool isAllRead);

}  // namespace podberth
