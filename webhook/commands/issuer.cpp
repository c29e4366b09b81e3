#include "webhook/commands/issuer.h"

#include <fmt/format.h>

#include <thread>

#include "certs/folder_store.h"
#include "certs/issue.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

// Names go into URLs and certificates, so they must be names.
std::string checkedName(const std::string& name, const char* flag) {
  if (name.empty()) throw InputError({}, fmt::format("{} is needed", flag));
  if (!isDnsSubdomain(name)) throw InputError({}, fmt::format("{} {} is no Kubernetes name", flag, inQuotes(name)));
  return name;
}

certs::CertificateSpec specFor(const IssuerSettings& settings, const std::string& inNamespace) {
  certs::CertificateSpec spec = settings.spec;
  if (!settings.service.empty()) {
    for (std::string& name :
         certs::serviceNames(checkedName(settings.service, "--service"), checkedName(inNamespace, "--namespace")))
      addUnique(spec.hosts, std::move(name));
  }
  if (spec.hosts.empty()) throw InputError({}, "the certificate needs a name", "pass --service, or --host");
  constexpr certs::Duration kShortest(3);
  if (spec.leafLifetime < kShortest || spec.authorityLifetime < std::max(kShortest, spec.overlap * 3)) {
    throw InputError({}, "these lifetimes leave no time to renew",
                     "make --ca-lifetime at least three times --ca-overlap");
  }
  return spec;
}

certs::Outcome reconcileUntilDone(certs::Store& store, const certs::CertificateSpec& spec,
                                  const CertsSettings& settings) {
  certs::Step forced = settings.renew ? certs::Step::IssueLeaf : certs::Step::None;
  if (settings.rotateAuthority) forced = certs::Step::AddAuthority;
  const auto say = [](certs::Step step) {
    fmt::print("{}\n", describe(step));
    std::ignore = std::fflush(stdout);
  };
  while (true) {
    certs::Outcome outcome = reconcile(store, spec, wallClock(), std::exchange(forced, certs::Step::None), say);
    if (!outcome.publishFailure.empty()) throw std::runtime_error(outcome.publishFailure);
    if (outcome.next == certs::Step::None || !settings.wait || !outcome.material.settledSince) {
      say(outcome.next);
      return outcome;
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

}  // namespace

certs::Time wallClock() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

ClusterIssuer::ClusterIssuer(const IssuerSettings& settings)
    : api(settings.kubeconfig),
      inNamespace(
          checkedName(settings.inNamespace.empty() ? api.defaultNamespace() : settings.inNamespace, "--namespace")),
      store(api, inNamespace, checkedName(settings.secret, "--secret"),
            settings.configuration.empty() ? "" : checkedName(settings.configuration, "--webhook-config")),
      spec(specFor(settings, inNamespace)) {}

int manageCertificates(const CertsSettings& settings) {
  if (settings.folder.empty() == settings.issuer.secret.empty())
    throw InputError({}, "say where the certificates go", "pass either --out DIR or --secret NAME");
  if (!settings.folder.empty()) {
    const certs::CertificateSpec spec = specFor(settings.issuer, settings.issuer.inNamespace);
    certs::FolderStore store(settings.folder);
    reconcileUntilDone(store, spec, settings);
    return 0;
  }
  ClusterIssuer issuer(settings.issuer);
  // With a mistyped name, a new CA would take the place of the one that the webhook serves under.
  if ((settings.renew || settings.rotateAuthority) && issuer.store.read().certificate.empty()) {
    throw InputError(
        {}, fmt::format("Secret {}/{} holds no certificate to renew", issuer.inNamespace, settings.issuer.secret),
        "check --secret and --namespace");
  }
  reconcileUntilDone(issuer.store, issuer.spec, settings);
  for (const std::string& path : issuer.store.missing())
    fmt::print(stderr, "podberth-webhook: {} does not exist, so it has no caBundle yet\n", path);
  return 0;
}

}  // namespace podberth
