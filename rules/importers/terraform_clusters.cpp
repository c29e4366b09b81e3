#include "rules/importers/terraform_clusters.h"

namespace podberth {
namespace {

Provider providerOfType(std::string_view type) {
  if (type.starts_with("azurerm_kubernetes_")) return Provider::Aks;
  if (type.starts_with("google_container_")) return Provider::Gke;
  return type.starts_with("aws_") ? Provider::Eks : Provider::None;
}

// An id ends with the name.
std::string namedClusterOf(const TerraformResource& one) {
  if (!one.clusterName.empty()) return one.clusterName;
  for (const char* key : {"cluster", "cluster_name", "kubernetes_cluster_id"}) {
    const std::string& id = one.resource["values"][key].text;
    if (!id.empty()) return id.substr(id.rfind('/') + 1);
  }
  return {};
}

// "module.a.module.b." for "module.a.module.b.aws_eks_cluster.c", and "module.a." for the call "module.a.module.b".
std::string_view enclosingModule(std::string_view address) {
  std::size_t end = 0;
  while (address.substr(end).starts_with("module.")) {
    const std::size_t next = address.find_first_of(".[", end + std::string_view("module.").size());
    const std::size_t dot = next == std::string_view::npos || address[next] == '.' ? next : address.find("].", next);
    if (dot == std::string_view::npos) break;
    end = address.find('.', dot) + 1;
  }
  return address.substr(0, end);
}

class ClusterGrouping {
 public:
  explicit ClusterGrouping(const Locator& locator) : locator_(locator) {}

  void declare(const TerraformResource& one) {
    const Value& resource = one.resource;
    const Value& real = resource["values"]["name"];
    DeclaredCluster cluster{real.text.empty() ? resource["name"].text : real.text,
                            providerOfType(resource["type"].text), resource["values"]["enable_autopilot"].isTrue(),
                            locator_.locate(resource["address"]), resource["name"].text};
    if (named(cluster.name) != nullptr) cluster.name = resource["address"].text;
    groups_.push_back({std::move(cluster), &one, {&one}});
  }

  void assign(const TerraformResource& one) {
    ClusterResources* group = groupOf(one);
    (group != nullptr ? *group : anywhere_).resources.push_back(&one);
  }

  std::vector<ClusterResources> finish() {
    if (!anywhere_.resources.empty()) groups_.push_back(std::move(anywhere_));
    std::ranges::sort(groups_, {}, [](const ClusterResources& one) { return std::ranges::min(one.resources); });
    return std::move(groups_);
  }

 private:
  ClusterResources* named(const std::string& name) {
    const auto found =
        std::ranges::find_if(groups_, [&](const ClusterResources& one) { return one.cluster->name == name; });
    return found != groups_.end() ? &*found : nullptr;
  }

  ClusterResources* groupOf(const TerraformResource& one) {
    const Provider provider = providerOfType(one.resource["type"].text);
    const std::string name = namedClusterOf(one);
    std::vector<ClusterResources*> candidates;
    for (ClusterResources& group : groups_) {
      if (group.declaration == nullptr) continue;
      const Value& declared = group.declaration->resource;
      if (declared["address"].text == one.clusterAddress) return &group;
      const Value& real = declared["values"]["name"];
      if ((provider == Provider::None || provider == group.cluster->provider) &&
          (name.empty() || real.text.empty() || real.text == name))
        candidates.push_back(&group);
    }
    if (ClusterResources* same = named(name); same != nullptr && candidates.size() < 2) return same;
    if (candidates.empty() && !name.empty() && provider != Provider::None)
      return &groups_.emplace_back(
          ClusterResources{DeclaredCluster{name, provider, false, locator_.locate(one.resource["address"])}});
    return nearest(one.resource["address"].text, candidates);
  }

  static ClusterResources* nearest(std::string_view address, const std::vector<ClusterResources*>& candidates) {
    for (std::string_view module = enclosingModule(address);;
         module = enclosingModule(module.substr(0, module.size() - 1))) {
      std::vector<ClusterResources*> inside = candidates;
      std::erase_if(inside, [&](const ClusterResources* one) {
        return !one->declaration->resource["address"].text.starts_with(module);
      });
      if (!inside.empty() || module.empty()) return inside.size() == 1 ? inside.front() : nullptr;
    }
  }

  const Locator& locator_;
  std::vector<ClusterResources> groups_;
  ClusterResources anywhere_;
};

}  // namespace

bool isClusterType(std::string_view type) {
  return type == "azurerm_kubernetes_cluster" || type == "google_container_cluster" || type == "aws_eks_cluster";
}

std::vector<ClusterResources> groupByCluster(const std::vector<TerraformResource>& resources, const Locator& locator) {
  ClusterGrouping grouping(locator);
  for (const TerraformResource& one : resources) {
    if (isClusterType(one.resource["type"].text)) grouping.declare(one);
  }
  for (const TerraformResource& one : resources) {
    if (!isClusterType(one.resource["type"].text)) grouping.assign(one);
  }
  return grouping.finish();
}

}  // namespace podberth
