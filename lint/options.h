#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "rules/config/load.h"

namespace podberth {

inline constexpr const char* kPolicyName = ".podberth.yaml";

enum class Exit : std::uint8_t { Clean = 0, Faults = 1, Trouble = 2 };

// The command line; each command reads the part that it offers.
struct Options {
  PolicyRequest policy;
  bool findsPolicy = true;  // with no --config, look for .podberth.yaml
  Strings paths;
  std::string format = "text";
  std::string colour = "auto";

  std::string inNamespace;
  Strings values;
  Strings kustomizeArguments;
  bool noRender = false;
  std::string context;
  bool allowEmpty = false;

  std::string failOn = "error";
  std::string baseline;
  std::string writeBaseline;
  bool assumeWebhook = false;
  bool verbose = false;

  bool unsafe = false;
  bool diff = false;
  std::string kustomize;

  std::string name;
  Strings against;

  std::string rule;
  std::string output = kPolicyName;
  bool force = false;
};

}  // namespace podberth
