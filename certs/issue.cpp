#include "certs/issue.h"

#include <openssl/bn.h>
#include <openssl/x509v3.h>

#include <algorithm>

namespace podberth::certs {
namespace {

// The API server's clock may be behind ours.
constexpr Duration kClockSkew = std::chrono::minutes(5);

void must(bool succeeded, const char* step) {
  if (!succeeded) throw CertificateError(std::string("cannot ") + step);
}

Issued blank(const std::string& commonName, Time now, Time end) {
  constexpr int kSerialBits = 127;
  Issued made{Certificate(X509_new()), Key::generate()};
  X509* certificate = made.certificate.get();
  const std::unique_ptr<BIGNUM, decltype(&BN_free)> serial(BN_new(), BN_free);
  must(certificate != nullptr && serial &&
           BN_rand(serial.get(), kSerialBits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
           BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr,
       "draw a serial number");
  must(X509_set_version(certificate, X509_VERSION_3) == 1 && X509_set_pubkey(certificate, made.key.get()) == 1 &&
           ASN1_TIME_set(X509_getm_notBefore(certificate), (now - kClockSkew).time_since_epoch().count()) != nullptr &&
           ASN1_TIME_set(X509_getm_notAfter(certificate), end.time_since_epoch().count()) != nullptr &&
           X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                      reinterpret_cast<const unsigned char*>(commonName.c_str()), -1, -1, 0) == 1,
       "fill in a certificate");
  return made;
}

void sign(const Issued& subject, const Issued& issuer, std::vector<std::pair<int, std::string>> extensions) {
  X509* certificate = subject.certificate.get();
  must(X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get())) == 1, "name the issuer");
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr, nullptr, 0);
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  extensions.emplace_back(NID_authority_key_identifier, "keyid:always");
  for (const auto& [id, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free);
    must(extension && X509_add_ext(certificate, extension.get(), -1) == 1, "add an extension");
  }
  must(X509_sign(certificate, issuer.key.get(), EVP_sha256()) > 0, "sign a certificate");
}

std::string alternativeName(const std::string& host) {
  const std::unique_ptr<ASN1_OCTET_STRING, decltype(&ASN1_OCTET_STRING_free)> address(a2i_IPADDRESS(host.c_str()),
                                                                                      ASN1_OCTET_STRING_free);
  if (address) return "IP:" + host;
  // Anything else would be read as more of OpenSSL's configuration syntax.
  const bool plain =
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.") == std::string::npos;
  if (host.empty() || !plain || host.front() == '.')
    throw CertificateError("'" + host + "' is no DNS name or IP address");
  return "DNS:" + host;
}

}  // namespace

Issued issueAuthority(Time now, Duration lifetime) {
  // Each has a name of its own, so that a client with both in its bundle cannot mix them up.
  Issued authority = blank("podberth-ca-" + std::to_string(now.time_since_epoch().count()), now, now + lifetime);
  sign(authority, authority,
       {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"}, {NID_key_usage, "critical,keyCertSign,cRLSign"}});
  return authority;
}

Issued issueLeaf(const Issued& authority, const std::vector<std::string>& hosts, Time now, Duration lifetime) {
  std::string names;
  for (const std::string& host : hosts) names.append(names.empty() ? "" : ",").append(alternativeName(host));
  Issued leaf = blank("podberth-webhook", now, std::min(now + lifetime, authority.certificate.notAfter()));
  sign(leaf, authority,
       {{NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage, "critical,digitalSignature"},
        {NID_ext_key_usage, "serverAuth"},
        {NID_subject_alt_name, names}});
  return leaf;
}

std::vector<std::string> serviceNames(const std::string& service, const std::string& inNamespace) {
  const std::string qualified = service + "." + inNamespace;
  return {qualified + ".svc", qualified + ".svc.cluster.local", qualified, service};
}

}  // namespace podberth::certs
