#pragma once

#include "rules/importers/draft.h"

namespace podberth {

// A resource as `terraform show -json` lists it: with `address`, `type`, `name`, `index` and `values`.
struct TerraformResource {
  Value resource;
  Chunk chunk;  // in which its spans lie
};

// What EKS gives a node group that names no machine type.
inline constexpr std::string_view kDefaultEksMachine = "t3.medium";

// `plan` says what is not known until apply. It is null for resources that come from source.
void importTerraformResources(std::vector<TerraformResource> resources, const Value& plan, ImportedPools& into);
// What a call of a well-known module makes, in the terms of plain resources. Empty if it is not one of them.
std::optional<std::vector<Value>> resourcesOfModule(const std::string& source, const Value& inputs);

}  // namespace podberth
