#pragma once

#include <string>

#include "lint/options.h"

namespace podberth {

// What every command starts from.
struct Setup {
  // Finds `.podberth.yaml` if no --config is given, and loads the policy. Throws InputError.
  explicit Setup(Options given);

  Options options;
  LoadedPolicy loaded;
  std::string policyFolder = ".";
  std::string today;

  const Policy& policy() const { return loaded.policy; }
};

}  // namespace podberth
