#pragma once

#include <cstdint>
#include <string>

#include "rules/config/load.h"

// The parts of the command line that several commands share. Each command's own are in commands.h.
namespace podberth {

inline constexpr const char* kPolicyName = ".podberth.yaml";

enum class Exit : std::uint8_t { Clean = 0, Faults = 1, Trouble = 2 };

// What to read.
struct InputOptions {
  Strings paths;
  std::string inNamespace;
  Strings values;
  Strings set;
  bool fetchCharts = false;
  Strings kustomizeArguments;
  bool noRender = false;
  std::string context;
  bool allowEmpty = false;
  bool cluster = false;
  std::string kubeContext;

  // With paths, the cluster is only their surroundings.
  bool reportsOnCluster() const { return cluster && paths.empty() && context.empty(); }
};

// How to write the result.
struct OutputOptions {
  std::string format = "text";
  std::string colour = "auto";
  bool verbose = false;
};

// Which findings fail the run.
struct GateOptions {
  std::string failOn = "error";
  std::string baseline;

  Severity failing() const { return failOn == "warning" ? Severity::Warning : Severity::Error; }
};

struct Options {
  PolicyRequest policy;
  Removals removals;
  InputOptions input;
  OutputOptions output;
  Strings allowedPaths;  // absolute; what a repository may name outside itself
};

}  // namespace podberth
