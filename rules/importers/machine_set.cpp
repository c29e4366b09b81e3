#include "rules/importers/formats.h"

// OpenShift's MachineSets.
namespace podberth {

bool importMachineSet(const Value& document, const Chunk& chunk, ImportedPools& into) {
  if (!document["apiVersion"].text.starts_with("machine.openshift.io/") || document["kind"].text != "MachineSet")
    return false;
  const Value& metadata = document["metadata"];
  const Value& machine = document["spec"]["template"]["spec"];
  const Value& cloud = machine["providerSpec"]["value"];
  PoolDraft draft(chunk, into, metadata["name"].text, metadata["name"], Provider::None);
  draft.pool.kind = "MachineSet";
  // The labels of the template itself go on the Machine; these go on the Node.
  draft.readLabels(machine["metadata"]["labels"]);
  draft.shape.labels.emplace("node-role.kubernetes.io/worker", "");
  draft.readTaints(machine["taints"]);

  const std::string scaling = "machine.openshift.io/cluster-api-autoscaler-node-group-";
  draft.readBounds(document["spec"]["replicas"], document["spec"]["replicas"]);
  draft.readBounds(metadata["annotations"][scaling + "min-size"], metadata["annotations"][scaling + "max-size"]);
  for (const char* key : {"instanceType", "vmSize", "machineType"}) draft.readMachineType(cloud[key]);
  draft.setRawSize(kCpu, cloud["numCPUs"]);
  draft.setRawSize(kMemory, cloud["memoryMiB"], std::int64_t{1} << 20);
  draft.hardware.sharesGpus = !cloud["gpus"].isEmpty();
  const Value& zone = cloud.has("machineType") ? cloud["zone"] : cloud["placement"]["availabilityZone"];
  if (!zone.text.empty()) draft.setChoice(kZoneLabel, {zone.text});
  if (cloud["spotMarketOptions"].isMap() || cloud["spotVMOptions"].isMap() || cloud["preemptible"].isTrue() ||
      cloud["provisioningModel"].text == "Spot" || cloud["marketType"].text == "Spot") {
    draft.capacity = PoolDraft::Capacity::Spot;
    draft.shape.labels.emplace("machine.openshift.io/interruptible-instance", "");
  }
  draft.finish();
  return true;
}

void applyMachineAutoscaler(const Value& document, const Chunk& chunk, ImportedPools& into) {
  const Value& spec = document["spec"];
  const auto pool = std::ranges::find(into.pools, spec["scaleTargetRef"]["name"].text, &Pool::name);
  if (pool == into.pools.end()) return;
  pool->minNodes = readCount(spec["minReplicas"]);
  pool->maxNodes = readCount(spec["maxReplicas"]);
  pool->maxNodesLocation = chunk.locate(spec["maxReplicas"]);
  pool->minNodesLocation = chunk.locate(spec["minReplicas"]);
}

}  // namespace podberth
