#include "rules/model/provider.h"

namespace podberth {

const StringViews& poolNameLabels() {
  static const StringViews kLabels{
      "karpenter.sh/nodepool",           "karpenter.sh/provisioner-name", "agentpool",
      "kubernetes.azure.com/agentpool",  "eks.amazonaws.com/nodegroup",   "alpha.eksctl.io/nodegroup-name",
      "cloud.google.com/gke-nodepool",   "kops.k8s.io/instancegroup",     "doks.digitalocean.com/node-pool",
      "hypershift.openshift.io/nodePool"};
  return kLabels;
}

const Labels& spotLabels() {
  static const Labels kLabels{{std::string(kAksPriorityLabel), "spot"},
                              {std::string(kEksCapacityLabel), "SPOT"},
                              {std::string(kGkeSpotLabel), "true"},
                              {std::string(kGkePreemptibleLabel), "true"},
                              {std::string(kKarpenterCapacityLabel), "spot"},
                              {"kubernetes.azure.com/priority", "spot"},
                              {"cloud.google.com/gke-provisioning", "spot"},
                              {"node-lifecycle", "spot"},
                              {"machine.openshift.io/interruptible-instance", ""}};
  return kLabels;
}

bool isSpot(const Labels& nodeLabels) {
  return std::ranges::any_of(spotLabels(),
                             [&](const auto& spot) { return hasLabel(nodeLabels, spot.first, spot.second); });
}

Provider providerOf(const Labels& nodeLabels) {
  if (nodeLabels.contains("kubernetes.azure.com/cluster") || nodeLabels.contains("kubernetes.azure.com/agentpool"))
    return Provider::Aks;
  if (nodeLabels.contains("cloud.google.com/gke-nodepool")) return Provider::Gke;
  const bool eks =
      nodeLabels.contains("eks.amazonaws.com/nodegroup") || nodeLabels.contains("alpha.eksctl.io/cluster-name") ||
      nodeLabels.contains("eks.amazonaws.com/compute-type") || nodeLabels.contains("karpenter.k8s.aws/ec2nodeclass");
  return eks ? Provider::Eks : Provider::None;
}

bool mayBeUnlisted(std::string_view key, Provider provider) {
  // Importers settle these, so their absence is known.
  if (key == kAksModeLabel || spotLabels().contains(key)) return false;
  if (contains(poolNameLabels(), key)) return provider == Provider::None;
  const std::string_view domain = key.substr(0, key.find('/'));
  // The kubelet, the cloud's controller, storage drivers and feature discovery label every node.
  static const StringViews kEverywhere{
      "kubernetes.io",      "beta.kubernetes.io",         "failure-domain.beta.kubernetes.io",
      "node.kubernetes.io", "feature.node.kubernetes.io", "nvidia.com",
      "node.openshift.io"};
  // Other labels in this domain, such as karpenter.sh/controller, are the user's own.
  static const StringViews kOfKarpenter{"nodepool",    "provisioner-name", "capacity-type",
                                        "initialized", "registered",       "do-not-sync-taints"};
  if (domain == "karpenter.sh") return contains(kOfKarpenter, key.substr(key.find('/') + 1));
  if (contains(kEverywhere, domain) || domain.starts_with("topology.")) return key != domain;
  const auto may = [&](Provider one) { return provider == one || provider == Provider::None; };
  const auto isUnder = [&](std::string_view owner) {
    return domain == owner || (domain.ends_with(owner) && domain[domain.size() - owner.size() - 1] == '.');
  };
  static const StringViews kBareOnAks{"accelerator", "storageprofile", "storagetier", "node-role.kubernetes.io/agent"};
  if (contains(kBareOnAks, key)) return provider == Provider::Aks;
  if (isUnder("azure.com")) return may(Provider::Aks);
  if (isUnder("amazonaws.com") || isUnder("eksctl.io") || isUnder("k8s.aws") || key == "k8s.io/cloud-provider-aws")
    return may(Provider::Eks);
  return (isUnder("google.com") || isUnder("gke.io")) && may(Provider::Gke);
}

}  // namespace podberth
