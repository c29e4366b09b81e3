#pragma once

#include <vector>

#include "lint/input/changes.h"
#include "lint/input/input.h"
#include "lint/options.h"
#include "lint/setup.h"
#include "rules/model/reader/unjudged.h"
#include "rules/scheduler/snapshot/facts.h"

namespace podberth {

struct Unseen {
  Unjudged what;
  ManifestPtr deployer;
};

struct Discovery {
  std::vector<Input> inputs;
  Skipped skipped;
  std::vector<InputError> faults;
  Changes changes;          // what is reported on
  ListedKinds listedKinds;  // of the live cluster
  Strings variableFiles;    // tfvars, which may describe pools
  Strings terraformFiles;
  Strings vendoredCharts;
  std::vector<Unseen> unseen;
  std::set<std::string> reached;           // the identities of what is judged through something else
  std::map<std::string, SourcePtr> texts;  // by Input::key, for what is not to be read again
};

// Turns the paths of the command line into inputs, and reads none. Those under `others` belong to other environments.
// With --cluster it also asks the cluster, and throws InputError if that cannot be reached.
Discovery discover(const Setup& setup, const Strings& others = {});
// By the policy's `exclude`.
bool isExcluded(const std::string& identity, const Setup& setup);

}  // namespace podberth
