#include <fmt/format.h>

#include "rules/config/sections.h"
#include "rules/document/write.h"

namespace podberth {

void ClassSection::readPlacement(const StrictReader& reader, const Node& node, Entry& entry) {
  WorkloadClass& one = entry.value;
  if (node.has("nodeLabels")) {
    entry.hasLabels = true;
    one.nodeLabels = reader.labels(node["nodeLabels"]);
  }
  if (node.has("affinity"))
    one.affinity = reader.choice<WorkloadClass::Affinity>(node["affinity"], {"none", "preferred", "required"});
  if (!node.has("taints")) return;
  entry.hasTaints = true;
  one.taints.clear();
  for (const Node& item : reader.list(node["taints"])) {
    one.taints.push_back(Taint::parse(reader.text(item)));
    if (const auto why = one.taints.back().fault())
      reader.fail(item, fmt::format("taint {} is malformed: {}", inQuotes(item.text), *why),
                  "write it as key=value:NoSchedule");
  }
}

Strings ClassSection::references(const StrictReader& reader, const Node& names) {
  for (const Node& name : StrictReader::oneOrMore(names))
    references_.emplace_back(reader.text(name), reader.chunk.locate(name));
  return reader.texts(names);
}

void ClassSection::read(const StrictReader& reader, const Node& classes) {
  for (const Node& node : reader.map(classes)) {
    reader.onlyKeys(node, {"nodeLabels", "taints", "affinity", "qos", "evictable", "standingNode", "jobSeconds",
                           "namespaces", "mayShare", "includes", "assign"});
    if (const auto why = node.key.empty() ? "must not be empty" : labelValueFault(node.key))
      reader.fail(node, fmt::format("a class name {}", *why));
    auto entry = std::ranges::find_if(entries_, [&](const Entry& known) { return known.value.name == node.key; });
    if (entry == entries_.end()) entry = entries_.insert(entry, Entry{{.name = node.key}});
    readPlacement(reader, node, *entry);

    WorkloadClass& one = entry->value;
    if (node.has("qos"))
      one.guaranteed = reader.choice<int>(node["qos"], {"Guaranteed", "Burstable", "BestEffort", "any"}) == 0;
    if (node.has("evictable")) one.evictable = reader.boolean(node["evictable"]);
    if (node.has("standingNode")) one.standingNode = reader.boolean(node["standingNode"]);
    if (node.has("jobSeconds")) one.jobSeconds = reader.count(node["jobSeconds"]);
    if (node.has("mayShare")) one.mayShare = references(reader, node["mayShare"]);
    if (node.has("includes")) one.includes = references(reader, node["includes"]);
    if (node.has("namespaces")) {
      auto& patterns = one.namespaces.emplace();
      for (const Node& item : StrictReader::oneOrMore(node["namespaces"])) patterns.push_back(reader.pattern(item));
    }
    if (node.has("assign")) one.assign.clear();
    for (const Node& item : reader.list(node["assign"])) one.assign.push_back(reader.match(item));
  }
}

std::vector<WorkloadClass> ClassSection::finish(const std::string& classLabel) {
  Words names;
  for (const Entry& entry : entries_) names.emplace_back(entry.value.name);
  for (const auto& [name, location] : references_) {
    if (!contains(names, name))
      throw InputError(location, fmt::format("class {} is not declared", inQuotes(name)), suggestion(name, names));
  }
  std::vector<WorkloadClass> classes;
  for (Entry& entry : entries_) {
    WorkloadClass& one = classes.emplace_back(std::move(entry.value));
    if (!entry.hasLabels) one.nodeLabels = {{classLabel, one.name}};
    if (!entry.hasTaints) one.taints = {{classLabel, one.name, std::string(kNoSchedule)}};
  }
  return classes;
}

}  // namespace podberth
