#pragma once

#include <map>
#include <set>
#include <string>
#include "lint/init/clusters.h"

namespace podberth {

// What the pods and pools of a repository say about its classes, its autoscaler and its budgets.
struct Evidence {
  std::vector<Pool> pools;
  std::map<std::string, std::set<std::string>> dedications;  // a key that is both label and taint, with its values
  std::map<std::string, std::set<std::string>> podLabels;
  std::map<std::string, std::size_t> workloadsLabelled;  // by key
  std::size_t workloads = 0;
  std::set<std::string> hints;
  std::int64_t scalers = 0;
  std::int64_t scaledPods = 0;  // with each of them at its maximum
  bool autopilot = false;       // by the objects alone
};

Evidence gatherEvidence(const Setup& setup, const std::vector<FoundCluster>& clusters);

}  // namespace podberth
