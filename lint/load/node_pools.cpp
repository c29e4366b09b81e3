#include "lint/load/node_pools.h"

#include <algorithm>
#include "lint/source/source_map.h"
#include "rules/document/parser/parse.h"
#include "rules/importers/formats.h"
#include "rules/importers/other_capacity.h"

namespace podberth {

bool mayHoldNodePool(std::string_view text) { return mentions(text, "karpenter.sh/v") && mentions(text, "NodePool"); }

void readNodePools(const Policy& policy, LoadedObjects& loaded) {
  const auto treeOf = [&](const Object& object) {
    return valueAt(parseChunk(loaded.documentOf(object).chunk), loaded.origins[object.origin].path);
  };
  Objects found;
  std::vector<Value> nodeClasses;
  for (const auto& object : loaded.objects) {
    if (object->kind.ends_with("NodeClass")) nodeClasses.push_back(treeOf(*object));
    if ((object->kind == "NodePool" || object->kind == "Provisioner") &&
        object->apiVersion.starts_with("karpenter.sh/"))
      found.push_back(object.get());
  }
  SourceMap sources(policy);
  for (const Object* object : found) {
    const Value tree = treeOf(*object);
    const Input& input = loaded.inputOf(*object);
    const Chunk& chunk = loaded.documentOf(*object).chunk;
    const Location own = locateField(chunk, tree, Path());
    Location location = input.isRendered() ? sources.locate(input, {chunk, *object, tree, Path()}).value_or(own) : own;
    ImportedPools& imported = loaded.nodePools.emplace_back(object).imported;
    const Value& node = tree["spec"]["template"];
    try {
      if (object->kind == "Provisioner") throw InputError({}, std::string(kProvisionerUnread));
      if (!node["spec"].has("nodeClassRef") && !node["spec"].has("requirements")) continue;  // a patch for another
      if (holdsPlaceholder(node["spec"]["requirements"]) || holdsPlaceholder(node["spec"]["taints"]) ||
          holdsPlaceholder(node["metadata"]["labels"]))
        throw InputError({}, "its labels, taints or requirements are filled in later");
      importKarpenter(tree, nodeClasses, chunk, imported);
      for (Pool& pool : imported.pools) pool.location = location;
    } catch (const InputError& fault) {
      addUnreadNodes(object->title(), fault.what(),
                     {tree["spec"], tree, Locator([&](const Value& /*value*/) { return location; })}, imported);
    }
  }
}

Fleet withNodePools(const Fleet& fleet, const ClusterFacts& facts, const LoadedObjects& loaded, const Policy& policy) {
  const std::string_view home =
      facts.objects().empty() ? std::string_view() : loaded.inputOf(*facts.objects().front()).path;
  const auto nearness = [&](const LoadedObjects::NodePool& one) {
    return std::pair(contains(facts.objects(), one.object),
                     std::ranges::mismatch(home, loaded.inputOf(*one.object).path).in1);
  };
  std::map<std::string_view, const LoadedObjects::NodePool*> chosen;
  for (const LoadedObjects::NodePool& one : loaded.nodePools) {
    if (one.imported.pools.empty() && one.imported.others.empty()) continue;
    const auto [entry, isNew] = chosen.try_emplace(one.object->name, &one);
    if (!isNew && nearness(one) > nearness(*entry->second)) entry->second = &one;
  }
  std::vector<Pool> pools;
  std::vector<OtherCapacity> others;
  for (const auto& [name, one] : chosen) {
    std::ranges::copy(one->imported.pools, std::back_inserter(pools));
    std::ranges::copy(one->imported.others, std::back_inserter(others));
  }
  if (!fleet.isKnown()) others.push_back({.name = "the nodes that Karpenter itself runs on", .isUnread = true});
  if (policy.allPools == true) others.clear();
  return fleet.withPools(std::move(pools), std::move(others));
}

}  // namespace podberth
