#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "certs/x509.h"

// Decides which certificate is due for renewal. Nothing here reads a clock or a store.
namespace podberth::certs {

// The keys and certificates, as PEM.
struct Material {
  std::string bundle;        // every CA that clients must trust, the newest first
  std::string authorityKey;  // the newest CA's key
  std::string certificate;
  std::string key;
  // When this bundle and this certificate had both been published. Any change clears it.
  std::optional<Time> settledSince;
};

struct CertificateSpec {
  std::vector<std::string> hosts;
  Duration authorityLifetime = std::chrono::days(3650);
  Duration leafLifetime = std::chrono::days(90);
  // How long each stage of a CA rotation lasts: time for every API server and replica to see it.
  Duration overlap = std::chrono::minutes(10);
};

// A CA rotation goes AddAuthority, IssueLeaf, DropOldAuthorities, so that the certificate in use is trusted
// at every moment.
enum class Step : std::uint8_t { None, Wait, Bootstrap, AddAuthority, IssueLeaf, DropOldAuthorities };

std::string_view describe(Step step);
Step nextStep(const Material& material, const CertificateSpec& spec, Time now);
Material take(Step step, Material material, const CertificateSpec& spec, Time now);

}  // namespace podberth::certs
