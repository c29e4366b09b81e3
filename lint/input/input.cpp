#include "lint/input/input.h"
#include "lint/io/paths.h"

namespace podberth {

std::string Input::key() const {
  if (!isRendered()) return path;
  const std::string own =
      join(Strings{path, inNamespace, helm.release, helm.kubeVersion, join(values), join(helm.options)}, "\n");
  return deployer ? join(Strings{own, deployer->title(), deployer->input->key()}, "\n") : own;
}

Strings Input::reach() const {
  Strings identities;
  if (!path.empty() && !helm.remote) identities.push_back(identityOf(path));
  for (const Strings* paths : {&resourceFiles, &otherFiles, &folders, &values}) {
    for (const std::string& one : *paths) identities.push_back(identityOf(one));
  }
  return identities;
}

std::string_view describe(SkipReason reason) {
  switch (reason) {
    case SkipReason::NotKubernetes: return "not Kubernetes";
    case SkipReason::Template: return "unrendered template";
    case SkipReason::Fragment: return "patch fragment";
    case SkipReason::Excluded: return "excluded by the policy";
    case SkipReason::Ignored: return "ignored by git";
    case SkipReason::Owned: return "judged through its controller";
    case SkipReason::Finished: return "finished Pod";
    case SkipReason::UnusedValues: return "values that neither --values nor the policy's charts name";
    case SkipReason::Withheld: return "unknown, since the cluster would not list it";
    case SkipReason::Encrypted: return "encrypted";
    case SkipReason::UnusedVendor: return "vendor tree, apart from what the kustomization above uses";
    case SkipReason::Prerendered: return "judged through the rendered file beside it";
    case SkipReason::BesideChart: return "in a chart's folder, but no template";
    case SkipReason::Undecided: break;
  }
  return "placement filled in later";
}

}  // namespace podberth
