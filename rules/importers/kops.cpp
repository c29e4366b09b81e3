#include "rules/importers/formats.h"

// kOps' InstanceGroups.
namespace podberth {
namespace {

constexpr std::string_view kKopsGpuLabel = "kops.k8s.io/gpu";

PoolDraft::Capacity capacityOfGroup(const Value& spec) {
  const Value& mixed = spec["mixedInstancesPolicy"];
  if (mixed["onDemandAboveBase"].integer().value_or(100) < 100)
    return mixed["onDemandAboveBase"].integer() > 0 || mixed["onDemandBase"].integer() > 0 ? PoolDraft::Capacity::Mixed
                                                                                           : PoolDraft::Capacity::Spot;
  const bool isSpot = (!mixed.isMap() && !spec["maxPrice"].isNull()) || spec["gcpProvisioningModel"].text == "SPOT";
  return isSpot ? PoolDraft::Capacity::Spot : PoolDraft::Capacity::OnDemand;
}

// A subnet's zone is written in the Cluster.
Strings zonesOfGroup(const Value& spec, const Value& cluster) {
  if (!spec["zones"].isEmpty()) return spec["zones"].strings();
  Strings zones;
  for (const Value& subnet : cluster["subnets"].items()) {
    if (contains(spec["subnets"].strings(), subnet["name"].text)) addUnique(zones, subnet["zone"].text);
  }
  return zones;
}

// Where its NVIDIA support is on, kOps labels and taints the groups that have GPUs.
void markGpus(const Value& spec, const Value& cluster, PoolDraft& draft) {
  if (std::ranges::none_of(draft.hardware.machines, [](const Machine& one) { return one.device == kNvidiaGpu; }))
    return;
  if (spec["containerd"]["nvidiaGPU"]["enabled"].isTrue() || cluster["containerd"]["nvidiaGPU"]["enabled"].isTrue()) {
    draft.shape.labels.emplace(kKopsGpuLabel, "1");
    if (std::ranges::count(draft.shape.taints, kNvidiaGpu, &Taint::key) == 0)
      draft.shape.taints.push_back({std::string(kNvidiaGpu), "", std::string(kNoSchedule)});
  } else if (cluster.isNull()) {
    draft.shape.possibleLabels.push_back({std::string(kKopsGpuLabel), Operator::NotIn});
  }
}

// `cluster` is the spec of its Cluster, or null.
void importInstanceGroup(const Value& group, const Value& cluster, const Chunk& file, ImportedPools& into) {
  const Value& spec = group["spec"];
  const Value& name = group["metadata"]["name"];
  const std::string& role = spec["role"].text;
  const bool isControlPlane = role == "Master" || role == "ControlPlane";
  PoolDraft draft(file, into, name.text, name.isNull() ? group : name, Provider::None);
  draft.pool.kind = "InstanceGroup";
  for (const Value* kubelet : {&cluster[isControlPlane ? "masterKubelet" : "kubelet"], &spec["kubelet"]}) {
    draft.hardware.kubelet.read(*kubelet);
    draft.readLabels((*kubelet)["nodeLabels"]);
    draft.readTaints((*kubelet)["taints"]);
  }
  draft.readLabels(spec["nodeLabels"]);
  draft.readTaints(spec["taints"]);
  draft.shape.labels.emplace("kops.k8s.io/instancegroup", name.text);
  const std::string other = role == "APIServer" ? "api-server" : "node";
  const std::string roleLabel = "node-role.kubernetes.io/" + (isControlPlane ? "control-plane" : other);
  draft.shape.labels.emplace(roleLabel, "");
  if (isControlPlane || role == "APIServer") addUnique(draft.shape.taints, {roleLabel, "", std::string(kNoSchedule)});

  if (spec["manager"].text != "Karpenter") draft.readBounds(isControlPlane ? 1 : 2, isControlPlane ? 1 : 2);
  draft.readBounds(spec["minSize"], spec["maxSize"]);
  const Value& alternatives = spec["mixedInstancesPolicy"]["instances"];
  Value listed = Value::listOf(split(spec["machineType"].text, ','));
  moveTo(listed, spec["machineType"].span);
  draft.readMachineType(alternatives.isEmpty() ? listed : alternatives);
  draft.setZones(zonesOfGroup(spec, cluster));
  markGpus(spec, cluster, draft);
  draft.capacity = capacityOfGroup(spec);
  if (draft.capacity != PoolDraft::Capacity::OnDemand)
    draft.shape.possibleLabels.push_back({"node-role.kubernetes.io/spot-worker", Operator::NotIn});
  draft.finish();
}

}  // namespace

void importKops(const std::vector<Value>& objects, const Chunk& file, ImportedPools& into) {
  std::map<std::string, const Value*> clusters;
  for (const Value& object : objects) {
    if (object["kind"].text == "Cluster") clusters[object["metadata"]["name"].text] = &object["spec"];
  }
  for (const Value& group : objects) {
    // A bastion is no node.
    if (group["kind"].text != "InstanceGroup" || group["spec"]["role"].text == "Bastion") continue;
    const Value& name = group["metadata"]["labels"]["kops.k8s.io/cluster"];
    const Value& cluster = clusters.contains(name.text) ? *clusters[name.text] : Value::null();
    into.within({name.text, Provider::None, false, file.locate(name)},
                [&] { importInstanceGroup(group, cluster, file, into); });
  }
}

}  // namespace podberth
