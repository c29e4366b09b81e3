#include "certs/tls_context.h"

#include <openssl/ssl.h>

#include <span>

namespace podberth::certs {

struct TlsContext::Identity {
  std::vector<Certificate> chain;
  Key key;
  std::shared_ptr<X509_STORE> clientTrust;

  bool applyTo(SSL* connection) const {
    if (SSL_use_certificate(connection, chain.front().get()) != 1 || SSL_use_PrivateKey(connection, key.get()) != 1 ||
        SSL_clear_chain_certs(connection) != 1)
      return false;
    for (const Certificate& intermediate : std::span(chain).subspan(1)) {
      if (SSL_add1_chain_cert(connection, intermediate.get()) != 1) return false;
    }
    if (!clientTrust) return true;
    // The kubelet's probes have no certificate, so it is the routes that insist on one.
    SSL_set_verify(connection, SSL_VERIFY_PEER, nullptr);
    return SSL_set1_verify_cert_store(connection, clientTrust.get()) == 1;
  }
};

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_server_method())) {
  if (context_ == nullptr || SSL_CTX_set_min_proto_version(context_, TLS1_2_VERSION) != 1 ||
      SSL_CTX_set_cipher_list(context_, "ECDHE+AESGCM:ECDHE+CHACHA20") != 1) {
    SSL_CTX_free(context_);
    throw CertificateError("cannot set up TLS");
  }
  // A resumed session would skip the check against a client CA that has since changed.
  SSL_CTX_set_options(context_, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_session_cache_mode(context_, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context_, 0);
  SSL_CTX_set_read_ahead(context_, 1);
  SSL_CTX_set_cert_cb(context_, onHandshake, this);
}

TlsContext::~TlsContext() { SSL_CTX_free(context_); }

void TlsContext::use(std::string_view chain, std::string_view key, const std::string* clientAuthorities, Time now) {
  Identity identity{Certificate::fromPem(chain), Key::fromPem(key)};
  if (identity.chain.empty()) throw CertificateError("the certificate is not PEM, or is damaged");
  if (!identity.key) throw CertificateError("the key is not PEM, is damaged, or needs a passphrase");
  if (!identity.chain.front().belongsTo(identity.key))
    throw CertificateError("the key does not belong to the certificate");
  const auto last = current();
  if (last && last->chain.front().isValidAt(now) && !identity.chain.front().isValidAt(now))
    throw CertificateError("the certificate has expired, or is not valid yet");
  if (clientAuthorities != nullptr) {
    const std::vector<Certificate> authorities = Certificate::fromPem(*clientAuthorities);
    if (authorities.empty()) throw CertificateError("the client CA is not PEM, or is damaged");
    identity.clientTrust.reset(X509_STORE_new(), X509_STORE_free);
    for (const Certificate& authority : authorities) X509_STORE_add_cert(identity.clientTrust.get(), authority.get());
  }
  // A key that is too weak, for one, fails only here.
  const std::unique_ptr<SSL, decltype(&SSL_free)> trial(SSL_new(context_), SSL_free);
  if (!trial || !identity.applyTo(trial.get())) throw CertificateError("OpenSSL will not serve this certificate");
  const std::scoped_lock lock(mutex_);
  identity_ = std::make_shared<const Identity>(std::move(identity));
}

std::shared_ptr<const TlsContext::Identity> TlsContext::current() const {
  const std::scoped_lock lock(mutex_);
  return identity_;
}

Time TlsContext::expiry() const {
  const auto identity = current();
  return identity ? identity->chain.front().notAfter() : Time();
}

int TlsContext::onHandshake(SSL* connection, void* self) {
  const auto identity = static_cast<const TlsContext*>(self)->current();
  return identity && identity->applyTo(connection) ? 1 : 0;
}

}  // namespace podberth::certs
