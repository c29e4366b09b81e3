#include "lint/gitops/deployed_sources.h"
#include "lint/render/helm/helm.h"
#include "lint/source/chart_folder.h"

namespace podberth {

DeployedSources sourcesOfTerraformRelease(const ManifestPtr& release, const Checkout& checkout) {
  const Value& spec = release->spec();
  const std::string& name = spec["chart"].text;
  DeployedSources deployed;
  auto [chart, helm] = deployed.add<HelmRenderer>("");
  chart.inNamespace = isPlaceholder(release->inNamespace()) ? "" : release->inNamespace();
  chart.missingValues = spec["missingValues"].text;
  helm.release = release->name();
  helm.options.emplace_back("--skip-tests");
  helm.values.push_back({spec["values"], release, Path() / "spec" / "values"});
  if (holdsPlaceholder(Value::list({spec["chart"], spec["repository"], spec["version"]}))) {
    chart.gaps.push_back({"installs a chart that only Terraform can tell",
                          "if that rests on a variable, set it with `varFiles` or `vars` in the policy's pools",
                          Path()});
  } else if (!spec["isLocal"].isTrue()) {
    const bool isUrl = mentions(name, "://");
    helm.remote = {isUrl ? name : spec["repository"].text, isUrl ? "" : name, spec["version"].text};
  } else if (isChart(name) || (name.ends_with(".tgz") && isFile(name))) {
    chart.path = name;
  } else {
    chart.gaps.push_back(absentPath("", name, checkout));
  }
  return deployed;
}

}  // namespace podberth
