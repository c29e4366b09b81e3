#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "rules/importers/terraform/source.h"
#include "rules/model/fleet.h"
#include "rules/model/policy.h"

namespace podberth {

// What the command line says about the policy.
struct PolicyRequest {
  std::optional<std::string> config;
  Strings profiles;   // under the config file
  Strings poolFiles;  // in place of the policy's pools
  std::string environment;
  bool withoutPools = false;
  bool withoutJsonnet = false;  // such pool files, which take seconds to run, are only listed in `files`
};

// One way in which a Helm chart is installed.
struct ChartValues {
  std::string path;
  Strings values;
  Location location;
  std::string release;
  std::string inNamespace;
  std::string kubeVersion;
  Strings set;
};

// One of several clusters that a repository describes.
struct DeclaredEnvironment {
  std::string name;
  Strings paths;
  Location location;
  std::vector<ChartValues> charts;

  // Its paths, and its charts.
  Strings roots() const {
    Strings all = paths;
    for (const ChartValues& chart : charts) addUnique(all, chart.path);
    return all;
  }
};

// How the linter is to read a repository.
struct RepositoryLayout {
  std::vector<Pattern> exclude;
  Strings excludeAsWritten;
  std::vector<ChartValues> charts;
  std::vector<DeclaredEnvironment> environments;
  std::string helmfileEnvironment;  // empty if none is chosen
  std::string prerendered;          // a file that stands for the kustomization beside it
};

struct LoadedPolicy {
  Policy policy;
  FleetPtr fleet;
  RepositoryLayout layout;
  std::vector<InputError> notices;         // what the pool importers left unknown
  Strings files;                           // every file that was read
  std::vector<DeclaredCluster> clusters;   // that the pool files hold, chosen or not
  std::vector<TerraformSource> terraform;  // the entries of `pools` that are Terraform source
};

// `runJsonnet` gives the result of a pool file that is jsonnet. Throws InputError.
LoadedPolicy loadPolicy(const PolicyRequest& request, const FileReader& readFile, const FolderLister& listFolder = {},
                        const FileReader& runJsonnet = {});

const StringViews& profileNames();

}  // namespace podberth
