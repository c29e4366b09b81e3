#include "certs/reconcile.h"

namespace podberth::certs {
namespace {

// A leaf from an authority that clients may not trust yet would be refused, so that one is not forced.
bool canForce(Step forced, Step due) {
  return due == Step::None || (due == Step::Wait && forced == Step::AddAuthority);
}

}  // namespace

Outcome reconcile(Store& store, const CertificateSpec& spec, Time now, Step forced,
                  const std::function<void(Step)>& taken) {
  constexpr int kMostRounds = 50;
  for (int round = 0; round < kMostRounds; ++round) {
    Outcome outcome{store.read()};
    Material& material = outcome.material;
    Step step = nextStep(material, spec, now);
    if (forced != Step::None && canForce(forced, step)) step = forced;
    if (step != Step::None && step != Step::Wait) {
      if (!store.write(take(step, material, spec, now))) continue;
      taken(step);
      if (step == forced || step == Step::Bootstrap) forced = Step::None;
      continue;
    }
    outcome.next = step;
    try {
      const Store::Published published = store.publish(material.bundle);
      if (published == Store::Published::Conflict) continue;
      if (published == Store::Published::NotEverywhere || material.settledSince) return outcome;
    } catch (const std::runtime_error& error) {
      outcome.publishFailure = error.what();
      return outcome;
    }
    material.settledSince = now;
    store.write(material);
  }
  throw std::runtime_error("the certificates keep changing under other writers");
}

}  // namespace podberth::certs
