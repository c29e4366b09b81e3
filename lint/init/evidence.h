#pragma once

#include <map>
#include <set>
#include <string>
#include "lint/source/setup.h"

namespace podberth {

// What a repository says about its clusters, from which `init` writes a policy.
struct Evidence {
  struct Environment {
    Strings paths;
    Strings poolFiles;
  };

  Strings poolFiles;       // or folders of Terraform source
  Strings rivalPoolFiles;  // they describe pools of the same names, and so another cluster
  std::vector<Pool> pools;
  std::map<std::string, std::set<std::string>> dedications;  // a key that is both label and taint, with its values
  std::map<std::string, std::set<std::string>> podLabels;
  std::map<std::string, std::size_t> workloadsLabelled;  // by key
  std::size_t workloads = 0;
  std::set<std::string> hints;
  std::map<std::string, Environment> environments;
  std::int64_t scalers = 0;
  std::int64_t scaledPods = 0;  // with each of them at its maximum
  bool autopilot = false;
};

Evidence gatherEvidence(const Setup& setup);

}  // namespace podberth
