#include "certs/rotation.h"

#include <algorithm>

#include "certs/issue.h"

namespace podberth::certs {
namespace {

// Renewing with a third of the life left gives weeks in which to notice a failure.
bool isDue(const Certificate& certificate, Duration lifetime, Time now) {
  return certificate.notAfter() - now <= std::min(lifetime, certificate.notAfter() - certificate.notBefore()) / 3;
}

// Another replica's clock may be ahead, so a certificate from the near future is no reason to start again.
bool hasExpired(const Certificate& certificate, Time now) { return now >= certificate.notAfter(); }

std::optional<Certificate> workingLeaf(const Material& material, const std::vector<Certificate>& authorities,
                                       const CertificateSpec& spec, Time now) {
  const std::vector<Certificate> chain = Certificate::fromPem(material.certificate);
  if (chain.empty()) return std::nullopt;
  const Certificate& leaf = chain.front();
  const auto vouches = [&](const Certificate& authority) {
    return !hasExpired(authority, now) && leaf.wasSignedBy(authority);
  };
  const bool works = !hasExpired(leaf, now) && leaf.belongsTo(Key::fromPem(material.key)) &&
                     std::ranges::any_of(authorities, vouches) &&
                     std::ranges::all_of(spec.hosts, [&](const std::string& host) { return leaf.names(host); });
  return works ? std::optional(leaf) : std::nullopt;
}

}  // namespace

std::string_view describe(Step step) {
  switch (step) {
    case Step::None: return "the certificates are current";
    case Step::Wait: return "a change of CA is under way";
    case Step::Bootstrap: return "issued a CA and a serving certificate";
    case Step::AddAuthority: return "added a new CA beside the old";
    case Step::IssueLeaf: return "issued a serving certificate";
    case Step::DropOldAuthorities: break;
  }
  return "dropped the old CA";
}

Step nextStep(const Material& material, const CertificateSpec& spec, Time now) {
  const std::vector<Certificate> authorities = Certificate::fromPem(material.bundle);
  const std::optional<Certificate> leaf = workingLeaf(material, authorities, spec, now);
  const bool canSign = !authorities.empty() && !hasExpired(authorities.front(), now) &&
                       authorities.front().belongsTo(Key::fromPem(material.authorityKey));
  if (!canSign) return leaf ? Step::AddAuthority : Step::Bootstrap;
  if (!leaf) return Step::IssueLeaf;

  const bool settled = material.settledSince && now >= *material.settledSince + spec.overlap;
  if (!leaf->wasSignedBy(authorities.front())) {
    const bool cannotWait = material.settledSince && leaf->notAfter() - now <= spec.overlap / 10;
    return settled || cannotWait ? Step::IssueLeaf : Step::Wait;
  }
  if (isDue(authorities.front(), spec.authorityLifetime, now)) return Step::AddAuthority;
  if (authorities.size() > 1 && settled) return Step::DropOldAuthorities;
  if (isDue(*leaf, std::min(spec.leafLifetime, spec.authorityLifetime), now)) return Step::IssueLeaf;
  return authorities.size() > 1 ? Step::Wait : Step::None;
}

Material take(Step step, Material material, const CertificateSpec& spec, Time now) {
  if (step == Step::None || step == Step::Wait) return material;
  material.settledSince.reset();
  if (step == Step::Bootstrap || step == Step::AddAuthority) {
    const Issued authority = issueAuthority(now, spec.authorityLifetime);
    std::string bundle = authority.certificate.pem();
    // Even a fresh start keeps what has not expired, since a replica may still be serving under it.
    for (const Certificate& old : Certificate::fromPem(material.bundle)) {
      if (!hasExpired(old, now)) bundle += old.pem();
    }
    material.bundle = std::move(bundle);
    material.authorityKey = authority.key.pem();
  }
  const Certificate newest = Certificate::fromPem(material.bundle).at(0);
  if (step == Step::Bootstrap || step == Step::IssueLeaf) {
    const Issued leaf = issueLeaf({newest, Key::fromPem(material.authorityKey)}, spec.hosts, now, spec.leafLifetime);
    material.certificate = leaf.certificate.pem();
    material.key = leaf.key.pem();
  }
  if (step == Step::DropOldAuthorities) material.bundle = newest.pem();
  return material;
}

}  // namespace podberth::certs
