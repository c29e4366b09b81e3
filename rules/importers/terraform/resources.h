#pragma once

#include "rules/importers/terraform.h"
#include "rules/terraform/configuration.h"

namespace podberth {

// Evaluates the resources and module calls that may make nodes.
std::vector<TerraformResource> capacityResources(terraform::Configuration& configuration);
// A resource with no values, which says which cluster the instance refers to.
TerraformResource linkedResource(terraform::Instance& instance);
// The objects of a kubernetes_manifest or kubectl_manifest. One that cannot be told is unknown.
terraform::HclValues manifestsOf(terraform::Instance& instance);
// For the spans of evaluated values.
Locator locatorOf(const terraform::Configuration& configuration);

}  // namespace podberth
