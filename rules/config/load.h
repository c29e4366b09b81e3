#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rules/model/fleet.h"
#include "rules/model/policy.h"

namespace podberth {

// What the command line says about the policy.
struct PolicyRequest {
  std::optional<std::string> config;
  Strings profiles;   // under the config file
  Strings poolFiles;  // in place of the policy's pools
};

// One way in which a Helm chart is installed.
struct ChartValues {
  std::string path;
  Strings values;
  Location location;
};

// How the linter is to read a repository.
struct RepositoryLayout {
  std::vector<Pattern> exclude;
  std::vector<ChartValues> charts;
};

struct LoadedPolicy {
  Policy policy;
  FleetPtr fleet;
  RepositoryLayout layout;
  std::vector<InputError> notices;  // what the pool importers left unknown
  Strings files;                    // every file that was read
};

// Throws InputError if the file cannot be read.
using FileReader = std::function<SourcePtr(const std::string& path)>;

// Throws InputError.
LoadedPolicy loadPolicy(const PolicyRequest& request, const FileReader& readFile);

const StringViews& profileNames();

}  // namespace podberth
