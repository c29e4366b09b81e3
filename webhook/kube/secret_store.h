#pragma once

#include <optional>
#include <string>
#include <vector>

#include "certs/reconcile.h"
#include "webhook/kube/api.h"

namespace podberth {

// Keeps the certificates in one Secret that all replicas share, and the bundle in both webhook configurations.
class SecretStore final : public certs::Store {
 public:
  // With no `configuration`, nothing is published.
  SecretStore(KubeApi& api, const std::string& inNamespace, std::string secret, const std::string& configuration);

  certs::Material read() override;
  bool write(const certs::Material& material) override;
  Published publish(const std::string& bundle) override;
  // The paths of the webhook configurations that the last publish() did not find.
  const std::vector<std::string>& missing() const { return missing_; }

 private:
  struct Configuration {
    std::string path;
    KubeApi::Answer seen;
    std::string failure;
  };

  KubeApi& api_;
  std::string secrets_;
  std::string name_;
  std::optional<std::string> version_;  // empty if there is no Secret
  std::vector<Configuration> configurations_;
  std::vector<std::string> missing_;
};

}  // namespace podberth
