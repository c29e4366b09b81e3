#pragma once

#include "rules/document/source.h"
#include "rules/document/text.h"

namespace podberth::terraform {

// A root module, and what Terraform's command line would give it.
struct Root {
  // A folder with Terraform or Terragrunt in it. Or one .tf file, whose neighbours then declare no resources.
  std::string path;
  Strings varFiles;  // besides those that Terraform loads by itself
  Value vars;        // a map, or null
  Chunk varsChunk;   // in which its spans lie
  std::string workspace;
};

}  // namespace podberth::terraform
