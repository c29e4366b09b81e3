#pragma once

#include <string>

#include "lint/options.h"

namespace podberth {

// What every command starts from.
struct Setup {
  // What to do with no --config.
  enum class Search : std::uint8_t { NearestPolicy, None };

  // Loads the policy. Throws InputError.
  explicit Setup(Options given, Search search = Search::NearestPolicy);

  Options options;
  LoadedPolicy loaded;
  std::string policyFolder = ".";
  std::string today;

  const Policy& policy() const { return loaded.policy; }
};

}  // namespace podberth
