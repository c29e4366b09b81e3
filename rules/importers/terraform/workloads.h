#pragma once

#include "rules/importers/terraform/source.h"

namespace podberth {

// A helm_release is given as an object of this kind. Its spec has `chart`, which is a path from the working folder if
// `isLocal`, and `repository`, `version`, `values` with each `set` applied, and `missingValues`.
inline constexpr std::string_view kTerraformReleaseVersion = "terraform/v1";
inline constexpr std::string_view kTerraformReleaseKind = "helm_release";

// The Kubernetes objects that a Terraform root installs. What only Terraform knows is a placeholder in them.
struct TerraformObjects {
  // A resource that may make pods, and gives no object.
  struct Unseen {
    std::string address;
    std::string reason;  // continues the address
    Location location;
  };

  std::vector<Value> objects;
  std::vector<Unseen> unseen;
  Strings writtenIn;     // the files in which any part of the objects is written
  Strings localModules;  // the folders that it calls
  Locator locator;       // for the spans of the objects
};

// Whether Terraform source may declare a Kubernetes object itself.
bool mayDeclareObjects(std::string_view text);
// Throws InputError.
TerraformObjects terraformObjects(const TerraformSource& source, const FileReader& read, const FolderLister& list);

}  // namespace podberth
