#pragma once

#include "rules/terraform/language/evaluator.h"

namespace podberth::terraform {

inline constexpr std::string_view kTerragruntFile = "terragrunt.hcl";

// What a folder's terragrunt.hcl says, with the files that it includes.
struct TerragruntUnit {
  std::optional<HclValue> source;  // of the module to run, if that is not the folder itself
  Members inputs;
  bool mayHaveMoreInputs = false;
  Span span;
};

// It runs no command and reads no environment variable: those are unknown. Throws InputError.
TerragruntUnit readTerragrunt(Evaluator& evaluator, const std::string& folder);

}  // namespace podberth::terraform
