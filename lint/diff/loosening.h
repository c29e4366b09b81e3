#pragma once

#include "lint/source/setup.h"

namespace podberth {

// The ways in which a policy lets things pass, each as a phrase such as "waives unschedulable for name web".
// A change loosens the policy by those that only its new version has.
struct Leniency {
  Leniency() = default;
  // Of the policy in the working directory, and of each of its environments. Throws InputError.
  explicit Leniency(const Options& options);

  Strings beyond(const Leniency& before) const;

  std::set<std::string> allowances;
  std::set<std::string> environments;
  std::map<std::pair<std::string_view, std::string>, Severity> severities;  // by rule and environment
};

}  // namespace podberth
