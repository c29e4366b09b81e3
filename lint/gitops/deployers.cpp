#include "lint/gitops/deployers.h"

#include <algorithm>
#include <cstring>
#include "lint/io/files.h"
#include "lint/io/paths.h"
#include "lint/render/helm.h"
#include "rules/document/limits.h"

namespace podberth {

namespace {

std::string groupAndKind(const Manifest& manifest) {
  const std::string& version = (*manifest.field)["apiVersion"].text;
  return version.substr(0, version.find('/')) + "/" + manifest.kind();
}

constexpr std::string_view kHelmRelease = "helm.toolkit.fluxcd.io/HelmRelease";
constexpr std::string_view kFluxKustomization = "kustomize.toolkit.fluxcd.io/Kustomization";
constexpr std::string_view kResourceSet = "fluxcd.controlplane.io/ResourceSet";
constexpr std::string_view kApplication = "argoproj.io/Application";
constexpr std::string_view kApplicationSet = "argoproj.io/ApplicationSet";

}  // namespace

bool mayHoldDeployer(std::string_view text) {
  const auto holds = [&](std::string_view word) {
    return ::memmem(text.data(), text.size(), word.data(), word.size()) != nullptr;
  };
  return holds("fluxcd.io/") || (holds("argoproj.io/") && holds("Application")) || holds("helm.cattle.io/") ||
         holds("fluxcd.controlplane.io/");
}

bool mayHoldDeployer(const Input& input) {
  if (input.source) return input.source->text.size() <= limits::kDocumentBytes && mayHoldDeployer(input.source->text);
  const Strings files = input.kind == Input::Kind::Chart && !input.helm.remote && isFolder(input.path)
                            ? filesOfChart(input.path, input.boundary)
                            : input.resourceFiles;
  return std::ranges::any_of(files, [&](const std::string& file) {
    try {
      if (!isFile(file) || file.ends_with(".md") ||
          (!input.boundary.empty() && !isWithin(identityOf(file), input.boundary)))
        return false;
      const std::string bytes = readBytes(file);
      return mayHoldDeployer(bytes) || (file.ends_with("Chart.yaml") && mentions(bytes, "argocd-apps"));
    } catch (const InputError&) {
      return false;
    }
  });
}

std::vector<ManifestPtr> deployersIn(const InputPtr& input, const Policy& policy) {
  static const StringViews kKinds{kHelmRelease,    kFluxKustomization,           kApplication,
                                  kApplicationSet, "helm.fluxcd.io/HelmRelease", "helm.cattle.io/HelmChart",
                                  kResourceSet};
  std::vector<ManifestPtr> found =
      manifestsIn(input, policy, [](std::string_view text) { return mayHoldDeployer(text); });
  std::erase_if(found, [](const ManifestPtr& one) { return !contains(kKinds, groupAndKind(*one)); });
  return found;
}

Delivery deliveryOf(const ManifestPtr& deployer, const Checkout& checkout, ManifestIndex& index) {
  const std::string kind = groupAndKind(*deployer);
  Delivery delivery{.gaps = {{"installs a chart in a way that podberth does not follow",
                              "render it with `helm template`, and pipe that to `podberth lint -`"}}};
  if (kind == kResourceSet)
    delivery.gaps = {{"makes objects from templates that podberth does not fill in",
                      "pipe `flux-operator build rset` to `podberth lint -`"}};
  if (kind == kHelmRelease) delivery = deliveryOfHelmRelease(deployer, checkout, index);
  if (kind == kFluxKustomization) delivery = deliveryOfKustomization(deployer, checkout, index);
  if (kind == kApplication) delivery = deliveryOfApplication(deployer, checkout);
  if (kind == kApplicationSet) delivery = deliveryOfApplicationSet(deployer, checkout);
  for (Input& input : delivery.inputs) {
    input.deployer = deployer;
    input.boundary = checkout.top();
  }
  return delivery;
}

}  // namespace podberth
