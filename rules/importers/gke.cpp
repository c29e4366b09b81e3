#include <cctype>

#include "rules/importers/formats.h"

// `gcloud container node-pools list`, and the same settings as Terraform spells them.
namespace podberth {
namespace {

const Value& gkeSetting(const Value& parent, std::string_view camelCase) {
  if (parent.has(camelCase)) return parent[camelCase];
  std::string snakeCase;
  for (const char c : camelCase)
    snakeCase += std::isupper(static_cast<unsigned char>(c)) != 0 ? "_" + lowercase({&c, 1}) : std::string(1, c);
  return parent[snakeCase];
}

// Terraform wraps a block in a list.
const Value& gkeBlock(const Value& parent, std::string_view name) {
  const Value& block = parent[name];
  return block.isList() ? block.first() : block;
}

void readGkeBounds(const Value& pool, std::int64_t zones, PoolDraft& draft) {
  const Value& scaling = gkeBlock(pool, "autoscaling");
  // The API leaves out a minimum of zero.
  const Value zero(0);
  const auto minimum = [&](std::string_view name) -> const Value& {
    const Value& stated = gkeSetting(scaling, name);
    return stated.isNull() ? zero : stated;
  };
  if (gkeSetting(scaling, "totalMaxNodeCount").integer() > 0) {
    draft.readBounds(minimum("totalMinNodeCount"), gkeSetting(scaling, "totalMaxNodeCount"));
  } else if (gkeSetting(scaling, "maxNodeCount").integer() > 0) {
    draft.boundsArePerZone = true;
    draft.readBounds(minimum("minNodeCount"), gkeSetting(scaling, "maxNodeCount"), zones);
  } else {
    const Value& count = pool["node_count"].isNull() ? gkeSetting(pool, "initialNodeCount") : pool["node_count"];
    draft.boundsArePerZone = true;
    draft.readBounds(count, count, zones);
  }
}

}  // namespace

void readGkePool(const Value& pool, std::int64_t clusterZones, PoolDraft& draft) {
  const Value& config = gkeBlock(pool, pool.has("config") ? "config" : "node_config");
  draft.readLabels(config["labels"]);
  draft.readTaints(config[config.has("taints") ? "taints" : "taint"]);
  const Strings zones = pool[pool.has("locations") ? "locations" : "node_locations"].strings();
  draft.setChoice(kZoneLabel, zones);
  readGkeBounds(pool, zones.empty() ? clusterZones : std::ssize(zones), draft);
  draft.readMachineType(gkeSetting(config, "machineType"));
  draft.readMaxPods(gkeSetting(pool.has("maxPodsConstraint") ? pool["maxPodsConstraint"] : pool, "maxPodsPerNode"));
  for (const Value& gpu : config[config.has("accelerators") ? "accelerators" : "guest_accelerator"].items()) {
    const bool divided =
        !gkeSetting(gpu, "gpuSharingConfig").isEmpty() || !gkeSetting(gpu, "gpuPartitionSize").text.empty();
    const auto count = draft.count(gpu[gpu.has("count") ? "count" : "acceleratorCount"]);
    if (count > 0)
      draft.attachGpus(gpu[gpu.has("type") ? "type" : "acceleratorType"].text, divided ? std::nullopt : count);
  }
  const Value& tainting = gkeBlock(config, config.has("taintConfig") ? "taintConfig" : "taint_config");
  draft.taintsArm = gkeSetting(tainting, "architectureTaintBehavior").text != "NONE";
  if (lowercase(gkeSetting(config, "imageType").text).starts_with("windows")) draft.setChoice(kOsLabel, {"windows"});
  if (const std::string& sandbox =
          gkeSetting(gkeBlock(config, config.has("sandboxConfig") ? "sandboxConfig" : "sandbox_config"),
                     config.has("sandboxConfig") ? "type" : "sandboxType")
              .text;
      lowercase(sandbox) == "gvisor") {
    draft.shape.labels.emplace("sandbox.gke.io/runtime", "gvisor");
    addUnique(draft.shape.taints, {"sandbox.gke.io/runtime", "gvisor", std::string(kNoSchedule)});
  }
  if (config["preemptible"].isTrue()) draft.shape.labels.emplace(kGkePreemptibleLabel, "true");
  if (config["preemptible"].isTrue() || config["spot"].isTrue()) draft.capacity = PoolDraft::Capacity::Spot;
}

bool importGkePool(const Value& document, const Chunk& chunk, ImportedPools& into) {
  if (!document["config"].has("machineType")) return false;
  PoolDraft draft(chunk, into, document["name"].text, document.has("name") ? document["name"] : document,
                  Provider::Gke);
  readGkePool(document, 1, draft);
  draft.finish();
  return true;
}

}  // namespace podberth
