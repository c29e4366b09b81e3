#pragma once

#include <string>

#include "lint/source/boundary.h"
#include "lint/source/options.h"

namespace podberth {

// What every command starts from.
struct Setup {
  // What to do with no --config.
  enum class Search : std::uint8_t { NearestPolicy, None };

  // Loads the policy. Throws InputError.
  explicit Setup(Options given, Search search = Search::NearestPolicy);

  // For a command that answers for one cluster. Throws InputError if the policy has several, and none is chosen.
  static Setup ofOneCluster(const Options& given);

  Options options;
  Boundary boundary;
  LoadedPolicy loaded;
  std::string policyFolder = ".";
  std::string today;

  bool isOneOfSeveral = false;  // the run judges each of the policy's environments in turn

  // Null unless one is chosen.
  const DeclaredEnvironment* environment() const;
  // Whether the policy has environments, and the input is files among which they are to be told apart.
  bool spansEnvironments() const;
  // By the policy's `exclude`.
  bool excludes(const std::string& identity) const;
  const Policy& policy() const { return loaded.policy; }
};

// Both throw InputError.
LoadedPolicy loadPolicyFiles(const PolicyRequest& request, const Boundary& boundary);
// As if the command line held nothing else.
LoadedPolicy loadPolicyFiles(const PolicyRequest& request);

}  // namespace podberth
