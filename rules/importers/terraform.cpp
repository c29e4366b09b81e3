#include <fmt/format.h>

#include "rules/document/parse.h"
#include "rules/importers/formats.h"
#include "rules/importers/other_capacity.h"

// `terraform show -json`, of a plan or of state.
namespace podberth {
namespace {

bool holdsUnknown(const Value& value) { return value.isTrue() || std::ranges::any_of(value.children, holdsUnknown); }

const Value* findAnywhere(const Value& value, const StringViews& keys) {
  for (const Value& child : value.children) {
    if (contains(keys, child.key)) return &child;
    if (const Value* found = findAnywhere(child, keys)) return found;
  }
  return nullptr;
}

class TerraformImport {
 public:
  TerraformImport(const Value& document, const Chunk& chunk, ImportedPools& into)
      : document_(document), chunk_(chunk), into_(into) {}

  void importModule(const Value& module) {
    for (const Value& resource : module["resources"].items()) {
      if (resource["mode"].text != "data") importResource(resource);
    }
    for (const Value& child : module["child_modules"].items()) importModule(child);
  }

  void importNodePools() const {
    for (const Value& pool : nodePools_) importKarpenter(pool, nodeClasses_, chunk_, into_);
  }

  // State lists each GKE pool twice: as a resource, and inside its cluster.
  void importInlineGkePools() {
    for (const Value* cluster : gkeClusters_) {
      const Value& values = (*cluster)["values"];
      for (const Value& pool : values["node_pool"].items()) {
        if (std::ranges::find(into_.pools, pool["name"].text, &Pool::name) == into_.pools.end())
          importGke(*cluster, pool, nameOf(*cluster, pool));
      }
      if (values["node_pool"].isEmpty() && !values["remove_default_node_pool"].isTrue() &&
          !values["enable_autopilot"].isTrue()) {
        importGke(*cluster, values, "default-pool");
      }
    }
  }

 private:
  static std::string nameOf(const Value& resource, const Value& values) {
    for (const Value* name : {&values["name"], &values["node_group_name"], &values["node_group_name_prefix"],
                              &values["name_prefix"], &resource["index"]}) {
      if (name->isString() && !name->text.empty()) return name->text.substr(0, name->text.find_last_not_of('-') + 1);
    }
    return resource["name"].text;
  }

  void importResource(const Value& resource) {
    const std::string& type = resource["type"].text;
    const Value& values = resource["values"];
    if (type == "azurerm_kubernetes_cluster") importAks(resource, values["default_node_pool"].first(), true);
    if (type == "azurerm_kubernetes_cluster_node_pool") importAks(resource, values, values["mode"].text == "System");
    if (type == "aws_eks_node_group") importEks(resource, values);
    if (type == "google_container_node_pool") importGke(resource, values, nameOf(resource, values));
    if (type == "google_container_cluster") gkeClusters_.push_back(&resource);
    importOtherCapacity(resource);
    if (type == "kubernetes_manifest") keepManifest(values["manifest"]);
    if (type == "kubectl_manifest") keepManifestText(values["yaml_body"]);
  }

  void importOtherCapacity(const Value& resource) {
    const std::string& type = resource["type"].text;
    const Value& values = resource["values"];
    const Value& where = resource["address"];
    if (const Value& compute = values["compute_config"].first();
        type == "aws_eks_cluster" && compute["enabled"].isTrue())
      addEksAutoMode(compute["node_pools"].strings(), where, chunk_, into_);
    if (type == "aws_eks_fargate_profile")
      addFargateProfile(values["fargate_profile_name"].text, values["selector"], into_);
    if (type == "google_container_cluster" &&
        (values["cluster_autoscaling"].first()["enabled"].isTrue() || values["enable_autopilot"].isTrue()))
      addAutoProvisioning("GKE's node auto-provisioning", Provider::Gke, where, chunk_, into_);
    if (values["node_provisioning_profile"].first()["mode"].text == "Auto")
      addAutoProvisioning("AKS's node auto-provisioning", Provider::Aks, where, chunk_, into_);
    if (type == "helm_release" && values["chart"].text.ends_with("karpenter"))
      into_.others.push_back({"a NodePool of Karpenter"});
    const auto joinsCluster = [](const Value& tag) { return tag["key"].text.starts_with("kubernetes.io/cluster/"); };
    if (type == "aws_autoscaling_group" && std::ranges::any_of(values["tag"].items(), joinsCluster))
      into_.others.push_back({"self-managed group " + where.text});
  }

  void keepManifest(Value manifest) {
    if (manifest["kind"].text.ends_with("NodeClass")) nodeClasses_.push_back(manifest);
    if (manifest["kind"].text == "NodePool" && manifest["apiVersion"].text.starts_with("karpenter.sh/"))
      nodePools_.push_back(std::move(manifest));
  }

  void keepManifestText(const Value& text) {
    if (!mentions(text.text, "NodePool") && !mentions(text.text, "NodeClass")) return;
    try {
      Value manifest = parseDocument(text.text);
      moveTo(manifest, text.keySpan);
      keepManifest(std::move(manifest));
    } catch (const SyntaxError&) {
      into_.others.push_back({"a NodePool that cannot be read"});
    }
  }

  const Value& unknownsOf(const Value& resource) const {
    for (const Value& change : document_["resource_changes"].items()) {
      if (change["address"].text == resource["address"].text) return change["change"]["after_unknown"];
    }
    return Value::null();
  }

  // Providers also mark as unknown what the user has left unset, which is then simply empty.
  static bool isConfigured(const Value& module, const Value& resource, const StringViews& keys) {
    const auto sets = [&](const Value& block) {
      return block["type"].text == resource["type"].text && block["name"].text == resource["name"].text &&
             findAnywhere(block["expressions"], keys) != nullptr;
    };
    return std::ranges::any_of(module["resources"].items(), sets) ||
           std::ranges::any_of(module["module_calls"].members(),
                               [&](const Value& call) { return isConfigured(call["module"], resource, keys); });
  }

  void finish(const Value& resource, PoolDraft& draft) const {
    const auto isUnknown = [&](const StringViews& keys) {
      const Value* unknown = findAnywhere(unknownsOf(resource), keys);
      return unknown != nullptr && holdsUnknown(*unknown) &&
             (!document_.has("configuration") ||
              isConfigured(document_["configuration"]["root_module"], resource, keys));
    };
    const auto say = [&](const char* what) {
      draft.notice(resource["address"], fmt::format("its {} not known until apply, and will not be checked", what));
    };
    draft.shape.labelsUnknown = isUnknown({"labels", "node_labels"});
    if (draft.shape.labelsUnknown) say("labels are");
    if (isUnknown({"taint", "node_taints"})) {
      say("taints are");
      draft.shape.taints.clear();
      draft.pool.declaredTaints.clear();
    }
    if (!draft.shape.labels.contains(kInstanceTypeLabel) && !draft.hardware.isKnown()) say("machine type is");
    draft.finish();
  }

  void importAks(const Value& resource, const Value& values, bool system) const {
    PoolDraft draft(chunk_, into_, nameOf(resource, values), resource["address"], Provider::Aks);
    draft.readLabels(values["node_labels"]);
    if (system) draft.shape.labels[std::string(kAksModeLabel)] = "system";
    draft.readTaints(values["node_taints"]);
    if (values["only_critical_addons_enabled"].isTrue())
      addUnique(draft.shape.taints, {"CriticalAddonsOnly", "true", std::string(kNoSchedule)});
    const bool scales = values["auto_scaling_enabled"].isTrue() || values["enable_auto_scaling"].isTrue() ||
                        values["max_count"].integer() > 0;
    draft.readBounds(values[scales ? "min_count" : "node_count"], values[scales ? "max_count" : "node_count"]);
    draft.readMachineType(values["vm_size"]);
    draft.readMaxPods(values["max_pods"]);
    draft.setZones(values["zones"].strings());
    draft.hardware.kubelet.minorVersion = minorVersionOf(values["orchestrator_version"].text);
    draft.hardware.sharesGpus = !values["gpu_instance"].text.empty();
    if (values["os_type"].isString()) draft.setChoice(kOsLabel, {lowercase(values["os_type"].text)});
    if (values["priority"].text == "Spot") draft.capacity = PoolDraft::Capacity::Spot;
    finish(resource, draft);
  }

  void importEks(const Value& resource, const Value& values) const {
    PoolDraft draft(chunk_, into_, nameOf(resource, values), resource["address"], Provider::Eks);
    if (values["node_group_name"].text.empty()) draft.management = PoolDraft::Management::GeneratedName;
    draft.readLabels(values["labels"]);
    draft.readTaints(values["taint"]);
    const Value& scaling = values["scaling_config"].first();
    draft.readBounds(scaling["min_size"], scaling["max_size"]);
    draft.readMachineType(values["instance_types"]);
    draft.hardware.kubelet.setElsewhere = !values["launch_template"].isEmpty();
    if (values["ami_type"].text.starts_with("WINDOWS")) draft.setChoice(kOsLabel, {"windows"});
    if (values["capacity_type"].text == "SPOT") draft.capacity = PoolDraft::Capacity::Spot;
    finish(resource, draft);
  }

  void importGke(const Value& resource, const Value& values, std::string name) const {
    PoolDraft draft(chunk_, into_, std::move(name), resource["address"], Provider::Gke);
    // A regional cluster spreads each pool over three zones unless told otherwise.
    const Value& owner = resource["values"];
    const bool regional = std::ranges::count(owner["location"].text, '-') == 1;
    const std::int64_t defaultZones = regional ? 3 : 1;
    const Value& zones = owner["node_locations"];
    readGkePool(values, zones.isEmpty() ? defaultZones : std::ssize(zones.items()), draft);
    finish(resource, draft);
  }

  const Value& document_;
  const Chunk& chunk_;
  ImportedPools& into_;
  std::vector<const Value*> gkeClusters_;
  std::vector<Value> nodePools_;
  std::vector<Value> nodeClasses_;
};

}  // namespace

bool importTerraformJson(const Value& document, const Chunk& chunk, ImportedPools& into) {
  const Value& root = document[document.has("planned_values") ? "planned_values" : "values"]["root_module"];
  if (!root.isMap()) return false;
  TerraformImport import(document, chunk, into);
  import.importModule(root);
  import.importInlineGkePools();
  import.importNodePools();
  return true;
}

}  // namespace podberth
