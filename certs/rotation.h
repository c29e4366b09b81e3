#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "certs/x509.h"

// When to renew what, as pure functions of the time.
namespace podberth::certs {

// All as PEM.
struct Material {
  std::string bundle;        // every authority that clients must trust, the newest first
  std::string authorityKey;  // the newest one's
  std::string certificate;
  std::string key;
  // Since when both this bundle and this certificate have been out. Any change clears it.
  std::optional<Time> settledSince;
};

struct Terms {
  std::vector<std::string> hosts;
  Duration authorityLifetime = std::chrono::days(3650);
  Duration leafLifetime = std::chrono::days(90);
  // How long each stage of a change of authority lasts: time for every API server and replica to see it.
  Duration overlap = std::chrono::minutes(10);
};

// A change of authority goes AddAuthority, IssueLeaf, DropOldAuthorities, so that the certificate in use is trusted
// at every moment.
enum class Step : std::uint8_t { None, Wait, Bootstrap, AddAuthority, IssueLeaf, DropOldAuthorities };

std::string_view describe(Step step);
Step nextStep(const Material& material, const Terms& terms, Time now);
Material take(Step step, Material material, const Terms& terms, Time now);

}  // namespace podberth::certs
