#pragma once

#include "rules/importers/terraform.h"

namespace podberth {

struct ClusterResources {
  std::optional<DeclaredCluster> cluster;          // not set for the resources that may belong to any
  const TerraformResource* declaration = nullptr;  // null if the cluster is only referred to
  std::vector<const TerraformResource*> resources;
};

// Whether a resource or data source of this type is a cluster.
bool isClusterType(std::string_view type);
// A resource belongs to the cluster that it refers to or names, or else to the only one in its module.
std::vector<ClusterResources> groupByCluster(const std::vector<TerraformResource>& resources, const Locator& locator);

}  // namespace podberth
