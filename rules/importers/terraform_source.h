#pragma once

#include <functional>
#include "rules/importers/draft.h"

namespace podberth {

// How the reader of Terraform source gets at files.
struct TerraformFiles {
  std::function<SourcePtr(const std::string& path)> read;
  // The names of the files in a folder. Empty if it is none, or may not be read.
  std::function<Strings(const std::string& folder)> list;
};

// `path` is a module's folder, or one .tf file, whose neighbours then give only their variables and locals.
// `variables` are tfvars files besides those that Terraform loads by itself. Throws InputError.
ImportedPools importTerraformSource(const std::string& path, const Strings& variables, const TerraformFiles& files);

}  // namespace podberth
