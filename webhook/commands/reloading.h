#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "certs/tls_context.h"
#include "webhook/commands/issuer.h"
#include "webhook/commands/metrics.h"
#include "webhook/support/files.h"
#include "webhook/support/log.h"

// What the server reloads while it runs. Each keeps its last good version when a new one is broken, and logs why.
namespace podberth {

struct Telemetry {
  Log log;
  Metrics metrics;

  // Runs `load`, and logs and counts its success or failure.
  void reload(Reloadable what, const std::function<void()>& load);
};

class PolicySource {
 public:
  // Throws InputError, since there is no good version to fall back on.
  PolicySource(PolicyRequest request, Telemetry& telemetry);

  void poll();
  std::shared_ptr<const LoadedPolicy> current() const;

 private:
  void load();

  PolicyRequest request_;
  Telemetry& telemetry_;
  FileWatch watch_;
  std::set<std::string> filled_;  // the files that were not blank at the last good load
  mutable std::mutex mutex_;
  std::shared_ptr<const LoadedPolicy> policy_;
};

// Loads the certificate from files, or from a Secret that all replicas share and renew.
class CertificateSource {
 public:
  // Throws for unusable files or settings. A Secret is fetched in the background; tls().isReady() tells when.
  CertificateSource(const ServeSettings& settings, Telemetry& telemetry);

  void poll();
  const certs::TlsContext& tls() const { return tls_; }

 private:
  void loadFiles();
  void keepSecret(const std::stop_token& stop);
  void takeFromSecret(const certs::Material& material);

  const ServeSettings& settings_;
  Telemetry& telemetry_;
  certs::TlsContext tls_;
  std::mutex mutex_;  // guards the three below
  FileWatch watch_;
  std::string chain_;
  std::string key_;
  std::unique_ptr<ClusterIssuer> issuer_;
  std::jthread keeper_;
};

}  // namespace podberth
