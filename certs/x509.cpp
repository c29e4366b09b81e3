#include "certs/x509.h"

#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <ctime>

namespace podberth::certs {
namespace {

using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

Buffer reading(std::string_view text) {
  return {BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())), BIO_free};
}

template <class Write>
std::string written(Write write) {
  const Buffer buffer(BIO_new(BIO_s_mem()), BIO_free);
  if (!buffer || write(buffer.get()) != 1) throw CertificateError("cannot write PEM");
  std::string text(BIO_ctrl_pending(buffer.get()), '\0');
  BIO_read(buffer.get(), text.data(), static_cast<int>(text.size()));
  return text;
}

std::string withReason(const std::string& what) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return reason != nullptr ? what + ": " + reason : what;
}

Time timeOf(const ASN1_TIME* time) {
  std::tm parts{};
  return Time(Duration(ASN1_TIME_to_tm(time, &parts) == 1 ? ::timegm(&parts) : 0));
}

// A question that OpenSSL answers with no leaves an error behind, which would be blamed on the next call.
bool answer(bool yes) {
  ERR_clear_error();
  return yes;
}

// Without this, OpenSSL would prompt on the terminal.
int noPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

}  // namespace

CertificateError::CertificateError(const std::string& what) : std::runtime_error(withReason(what)) {}

Key::Key(EVP_PKEY* owned) {
  if (owned != nullptr) key_.reset(owned, EVP_PKEY_free);
}

Key Key::generate() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  if (!key) throw CertificateError("cannot generate a key");
  return key;
}

Key Key::fromPem(std::string_view pem) {
  Key key(PEM_read_bio_PrivateKey(reading(pem).get(), nullptr, noPassphrase, nullptr));
  ERR_clear_error();
  return key;
}

std::string Key::pem() const {
  return written(
      [this](BIO* out) { return PEM_write_bio_PrivateKey(out, get(), nullptr, nullptr, 0, nullptr, nullptr); });
}

Certificate::Certificate(X509* owned) : certificate_(owned, X509_free) {}

std::vector<Certificate> Certificate::fromPem(std::string_view pem) {
  const Buffer buffer = reading(pem);
  std::vector<Certificate> certificates;
  while (X509* next = PEM_read_bio_X509(buffer.get(), nullptr, noPassphrase, nullptr)) certificates.emplace_back(next);
  if (!answer(ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE)) certificates.clear();
  return certificates;
}

std::string Certificate::pem() const {
  return written([this](BIO* out) { return PEM_write_bio_X509(out, get()); });
}

Time Certificate::notBefore() const { return timeOf(X509_get0_notBefore(get())); }
Time Certificate::notAfter() const { return timeOf(X509_get0_notAfter(get())); }
bool Certificate::belongsTo(const Key& key) const {
  return answer(key && X509_check_private_key(get(), key.get()) == 1);
}
bool Certificate::wasSignedBy(const Certificate& authority) const {
  return answer(X509_verify(get(), X509_get0_pubkey(authority.get())) == 1);
}

bool Certificate::names(const std::string& host) const {
  return answer(X509_check_ip_asc(get(), host.c_str(), 0) == 1 ||
                X509_check_host(get(), host.data(), host.size(), X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, nullptr) == 1);
}

}  // namespace podberth::certs
