#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "certs/rotation.h"

namespace podberth::certs {

// Where the material is kept, and where clients get their trust from. Writes are conditional on nothing having
// changed since the last read, which is all that concurrent runs need in order to converge.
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
  std::string publishFailure;  // the material is usable all the same
};

// Takes every step that is due, and `forced` first if the material allows it. `taken` hears of each.
Outcome reconcile(Store& store, const Terms& terms, Time now, Step forced, const std::function<void(Step)>& taken);

}  // namespace podberth::certs
