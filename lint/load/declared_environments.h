#pragma once

#include "lint/load/loaded_objects.h"

namespace podberth {

// One environment that the policy declares, or what lies outside them all.
struct LoadedEnvironment {
  std::unique_ptr<const Setup> setup;
  LoadedObjects loaded;
};

// The part of a repository that a change can reach. The two versions of `diff` must be read to the same extent.
struct Scope {
  Strings files;                       // that differ
  std::set<std::string> environments;  // that are reached; "" is what lies outside them all
  std::set<std::string> inputs;        // the titles of those that are reached, if `namesInputs`
  bool namesInputs = false;            // since a file that only one version has touches its input only there
  bool isComplete = false;             // so no other environment needs to be looked at
  bool hasPodsOutside = false;         // of every environment, which may then run in any
};

// Just one, if the policy declares none. With a `scope`, which it adds to, environments that the change cannot reach
// are left out. One whose pools or paths cannot be read then has that among its faults, since the base may have it too.
std::vector<LoadedEnvironment> loadEnvironments(const Options& options,
                                                const std::function<Rewrite(const Setup&)>& rewriteFor = {},
                                                Scope* scope = nullptr);

// On standard error, one line for each cause unless `verbose`.
void tellNotices(const std::vector<InputError>& notices, bool verbose);
// What the pool importers had to leave unknown.
std::vector<InputError> noticesOf(const std::vector<LoadedEnvironment>& environments);

}  // namespace podberth
