#pragma once

#include <openssl/types.h>

#include <chrono>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace podberth::certs {

using Time = std::chrono::sys_seconds;
using Duration = std::chrono::seconds;

class CertificateError : public std::runtime_error {
 public:
  // Appends OpenSSL's error, and clears its error queue.
  explicit CertificateError(const std::string& what);
};

class Key {
 public:
  static Key generate();
  // Empty unless the text holds a private key that needs no passphrase.
  static Key fromPem(std::string_view pem);

  explicit operator bool() const { return key_ != nullptr; }
  EVP_PKEY* get() const { return key_.get(); }
  std::string pem() const;

 private:
  explicit Key(EVP_PKEY* owned);
  std::shared_ptr<EVP_PKEY> key_;
};

class Certificate {
 public:
  explicit Certificate(X509* owned);
  // Every certificate in the text, or none if one is damaged.
  static std::vector<Certificate> fromPem(std::string_view pem);

  X509* get() const { return certificate_.get(); }
  std::string pem() const;
  Time notBefore() const;
  Time notAfter() const;
  bool isValidAt(Time now) const { return notBefore() <= now && now < notAfter(); }
  bool belongsTo(const Key& key) const;
  bool wasSignedBy(const Certificate& authority) const;
  // Whether it is valid for this DNS name or IP address.
  bool names(const std::string& host) const;

 private:
  std::shared_ptr<X509> certificate_;
};

}  // namespace podberth::certs
