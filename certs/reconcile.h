#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "certs/rotation.h"

namespace podberth::certs {

// Stores the keys and certificates, and publishes the CA bundle to clients. A write succeeds only if nothing has
// changed since the last read, so concurrent runs converge.
class Store {
 public:
  enum class Published : std::uint8_t { Everywhere, NotEverywhere, Conflict };

  Store() = default;
  virtual ~Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  virtual Material read() = 0;
  // False if another run got there first.
  virtual bool write(const Material& material) = 0;
  virtual Published publish(const std::string& bundle) = 0;
};

struct Outcome {
  Material material;
  Step next = Step::None;      // None or Wait
  std::string publishFailure;  // why the bundle was not published; the material is still usable
};

// Takes every step that is due, starting with `forced` if that is possible. Calls `taken` after each step.
Outcome reconcile(Store& store, const CertificateSpec& spec, Time now, Step forced,
                  const std::function<void(Step)>& taken);

}  // namespace podberth::certs
