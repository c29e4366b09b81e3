#pragma once

#include <memory>
#include <mutex>
#include <string_view>

#include "certs/x509.h"

namespace podberth::certs {

// A server's TLS settings, whose certificate can change while connections come and go.
class TlsContext {
 public:
  TlsContext();
  ~TlsContext();
  TlsContext(const TlsContext&) = delete;
  TlsContext& operator=(const TlsContext&) = delete;

  // New handshakes use these. If they are unusable it throws CertificateError, and the last good ones stay.
  // With `clientAuthorities`, clients are asked for a certificate, and one that does not verify is refused.
  void use(std::string_view chain, std::string_view key, const std::string* clientAuthorities, Time now);
  bool isReady() const { return current() != nullptr; }
  Time expiry() const;
  SSL_CTX* get() const { return context_; }

 private:
  struct Identity;
  std::shared_ptr<const Identity> current() const;
  static int onHandshake(SSL* connection, void* self);

  SSL_CTX* context_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Identity> identity_;
};

}  // namespace podberth::certs
