#pragma once

#include <vector>

#include "lint/input/input.h"
#include "lint/options.h"
#include "rules/schedule/facts.h"

namespace podberth {

struct Discovery {
  std::vector<Input> inputs;
  Skipped skipped;
  std::vector<InputError> faults;
  bool partial = false;   // only some of a context is reported on
  Census census;          // of the live cluster
  Strings variableFiles;  // tfvars, which may describe pools
};

// Turns the paths of the command line into inputs. `policyFolder` is what the policy's `exclude` is relative to.
// With --cluster it also asks the cluster, and throws InputError if that cannot be reached.
Discovery discover(const InputOptions& options, const LoadedPolicy& loaded, const std::string& policyFolder);

}  // namespace podberth
