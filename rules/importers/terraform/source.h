#pragma once

#include "rules/importers/draft.h"
#include "rules/terraform/root.h"

namespace podberth {

struct TerraformSource {
  terraform::Root root;
  std::string cluster;  // empty for all
};

// Whether the path is that of one file of Terraform source, or of a terragrunt.hcl.
bool isTerraformFile(const std::string& path);
// Throws InputError.
ImportedPools importTerraformSource(const TerraformSource& source, const FileReader& read, const FolderLister& list);

struct TerraformSurvey {
  enum class Kind : std::uint8_t {
    None,        // it has no Terraform, or is only included by Terragrunt units
    Module,      // nothing marks it as a root, though it is one if no other calls it
    Root,        // it configures a backend or a provider, or has tfvars that Terraform loads by itself
    Terragrunt,  // a unit
  };

  Kind kind = Kind::None;
  Strings localModules;    // the folders that it calls, directly or not, with a Terragrunt unit's source
  Strings unsetVariables;  // which have neither a value nor a default
  ImportedPools imported;  // with its clusters
};

// What a folder holds, given these variables. Throws InputError.
TerraformSurvey surveyTerraform(const terraform::Root& root, const FileReader& read, const FolderLister& list);

}  // namespace podberth
