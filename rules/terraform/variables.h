#pragma once

#include "rules/terraform/language/evaluator.h"
#include "rules/terraform/root.h"

namespace podberth::terraform {

// The values that a root module's variables are given.
struct RootVariables {
  Members given;
  bool mayBeMore = false;  // a file could not be opened, so any other variable may have any value
  std::vector<InputError> notices;
};

// `lowest` is what all else overrides. Throws InputError.
RootVariables readRootVariables(Evaluator& evaluator, const std::string& folder, const Root& root, Members lowest);
// Whether Terraform loads a file of this name by itself.
bool isAutomaticTfvars(std::string_view name);
// A tfvars file by itself, as a tree whose spans lie in it. Throws InputError.
Value parseTfvars(const SourcePtr& source);

}  // namespace podberth::terraform
