#pragma once

#include "webhook/kube/secret_store.h"
#include "webhook/settings.h"

namespace podberth {

certs::Time wallClock();

// The certificates of a cluster, with what it takes to reach them. Throws InputError for bad settings.
struct ClusterIssuer {
  explicit ClusterIssuer(const IssuerSettings& settings);

  KubeApi api;
  std::string inNamespace;
  SecretStore store;
  certs::Terms terms;
};

}  // namespace podberth
