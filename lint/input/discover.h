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

// Whether a path of the command line is this file, or a folder above it.
bool isNamed(const std::string& file, const Options& options);

// Turns the paths of the command line into inputs. `policyFolder` is what the policy's `exclude` is relative to.
Discovery discover(const Options& options, const LoadedPolicy& loaded, const std::string& policyFolder);

}  // namespace podberth
