#pragma once

#include "webhook/commands/settings.h"
#include "webhook/kube/secret_store.h"

namespace podberth {

certs::Time wallClock();

// The certificate Secret, its API client, and what to issue. Throws InputError for bad settings.
struct ClusterIssuer {
  explicit ClusterIssuer(const IssuerSettings& settings);

  KubeApi api;
  std::string inNamespace;
  SecretStore store;
  certs::CertificateSpec spec;
};

}  // namespace podberth
