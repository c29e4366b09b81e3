#pragma once

#include <string>
#include <vector>

#include "certs/x509.h"

namespace podberth::certs {

struct Issued {
  Certificate certificate;
  Key key;
};

Issued issueAuthority(Time now, Duration lifetime);
// For a server with these DNS names and IP addresses. It expires no later than its CA.
Issued issueLeaf(const Issued& authority, const std::vector<std::string>& hosts, Time now, Duration lifetime);

// The names by which the API server may reach a Service.
std::vector<std::string> serviceNames(const std::string& service, const std::string& inNamespace);

}  // namespace podberth::certs
