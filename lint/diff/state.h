#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>
#include "lint/run/verdict.h"
#include "lint/source/options.h"

namespace podberth {

// What podberth says of one version of a repository, as plain text that outlives its files.
struct State {
  // A workload, a pool, a cluster, a drill or a finding.
  struct Item {
    std::string key;   // the same in both versions
    std::string file;  // tells apart those of one key
    std::string title;
    std::vector<std::pair<std::string_view, std::string>> aspects;
    Severity severity = Severity::Off;  // of a finding
    std::string overlay;                // the kustomization in which a finding holds
  };

  std::vector<Item> workloads;
  std::vector<Item> capacity;
  std::vector<Item> drills;
  std::vector<Item> findings;
  std::set<std::string> overlays;
  Summary summary;
  Strings ownFiles;  // the policy, those that it reads, and those that anything was rendered from
  std::int64_t nodes = 0;
};

inline constexpr std::string_view kStranded = "none, so it stays Pending";
inline constexpr std::string_view kSurvives = "survives";

// Of the working directory. Throws InputError.
State readState(const Options& options, const Baseline& baseline);

}  // namespace podberth
