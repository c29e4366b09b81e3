#pragma once

#include <vector>

#include "lint/input/input.h"
#include "lint/options.h"

namespace podberth {

struct Discovery {
  std::vector<Input> inputs;
  Skipped skipped;
  std::vector<InputError> faults;
  bool partial = false;   // only some of a context is reported on
  Strings variableFiles;  // tfvars, which may describe pools
};

// Turns the paths of the command line into inputs. `policyFolder` is what the policy's `exclude` is relative to.
Discovery discover(const InputOptions& options, const LoadedPolicy& loaded, const std::string& policyFolder);

}  // namespace podberth
