#include <fmt/format.h>

#include "lint/commands/commands.h"
#include "lint/io/terminal.h"
#include "lint/load/environments.h"
#include "lint/load/loaded_objects.h"
#include "lint/report/reports.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

bool isRaw(const Pool& pool) { return pool.shapes.front().sizeKind == NodeShape::Size::Estimated; }

// What the largest of the pool's nodes has.
template <class Part>
Resources largest(const Pool& pool, Part part) {
  Resources size;
  for (const NodeShape& shape : pool.shapes) raiseTo(size, part(shape));
  return size;
}

Resources sizeOf(const Pool& pool) {
  Resources size = largest(pool, [&](const NodeShape& one) { return isRaw(pool) ? one.estimate.capacity : one.size; });
  if (pool.isObserved()) std::erase_if(size, [](const auto& entry) { return !entry.second.isPositive(); });
  return size;
}

std::pair<Resources, Resources> allocatableRangeOf(const Pool& pool) {
  return {largest(pool, [](const NodeShape& one) { return one.estimate.least; }),
          largest(pool, [](const NodeShape& one) { return one.size; })};
}

// "cpu 3860m, memory 12.4Gi to 13.5Gi".
std::string describeRange(const Pool& pool) {
  const auto [least, most] = allocatableRangeOf(pool);
  Strings parts;
  for (const auto& [name, amount] : most) {
    const Quantity low = amountOf(least, name);
    if (amount.isPositive())
      parts.push_back(
          fmt::format("{} {}{}", name, low < amount ? showAmount(name, low) + " to " : "", showAmount(name, amount)));
  }
  return join(parts);
}

// Labels whose value is one of several, on different nodes.
Requirements choicesOf(const Pool& pool) {
  const Labels common = pool.commonLabels();
  Requirements choices = pool.shapes.front().possibleLabels;
  // Left out: what holds for only some of its machines, and all that they are not.
  std::erase_if(choices, [&](const Requirement& choice) {
    const auto lacksIt = [&](const NodeShape& shape) { return !contains(shape.possibleLabels, choice); };
    return std::ranges::any_of(pool.shapes, lacksIt) ||
           (choice.op == Operator::DoesNotExist && mentions(choice.key, "/instance-gpu-")) ||
           (pool.machines && choice.key == kInstanceTypeLabel && choice.op == Operator::NotIn);
  });
  for (const auto& [key, value] : pool.shapes.front().labels) {
    const auto hasIt = [&, &name = key](const NodeShape& shape) { return shape.labels.contains(name); };
    if (common.contains(key) || !std::ranges::all_of(pool.shapes, hasIt)) continue;
    Requirement& choice = choices.emplace_back(Requirement{key});
    for (const NodeShape& shape : pool.shapes) addUnique(choice.values, shape.labels.at(key));
  }
  for (Requirement& choice : choices) {
    for (const NodeShape& shape : pool.shapes) {
      const std::string* value = valueOf(shape.labels, choice.key);
      if (value != nullptr && choice.op == Operator::In) addUnique(choice.values, *value);
    }
  }
  return choices;
}

// In the policy's own form, so that the listing can be given back to --pools.
Value poolValue(const Pool& pool) {
  constexpr std::array kProviders{"none", "aks", "eks", "gke"};
  Value taints = Value::list();
  for (const Taint& taint : pool.commonTaints()) taints.append(taint.text());
  Value entry = Value::map({{"name", pool.name},
                            {"labels", toValue(pool.commonLabels())},
                            {"taints", taints},
                            {"minNodes", pool.minNodes},
                            {"maxNodes", pool.maxNodes},
                            {"spot", pool.hasSpot()},
                            {"provider", kProviders.at(static_cast<std::size_t>(pool.shapes.front().provider))}});
  const NodeShape& first = pool.shapes.front();
  const bool isStated = !isRaw(pool) && first.sizeKind != NodeShape::Size::Unknown;
  if (const Resources size = sizeOf(pool); !size.empty())
    entry.set(isStated ? "allocatable" : "capacity", toValue(size));
  if (isRaw(pool)) {
    const auto [least, most] = allocatableRangeOf(pool);
    entry.set("allocatableRange", Value::map({{"least", toValue(least)}, {"most", toValue(most)}}));
  }
  if (!first.estimate.reserved.empty()) entry.set("reserved", toValue(first.estimate.reserved));
  if (!first.zoneNumbers.empty()) entry.set("zones", Value::listOf(first.zoneNumbers));
  if (first.hourlyPrice) entry.set("hourlyPrice", Value::number(first.hourlyPrice->approximately()));
  Value choices = Value::list();
  for (const Requirement& choice : choicesOf(pool)) choices.append(choice.toValue()).style = Value::Style::Flow;
  if (!choices.isEmpty()) entry.set("requirements", choices);
  Value unknown = Value::list();
  for (const auto& [name, isUnknown] :
       {std::pair("labels", first.labelsUnknown), {"taints", first.taintsUnknown}, {"spot", first.spotUnknown}}) {
    if (isUnknown) unknown.append(name);
  }
  if (!unknown.isEmpty()) entry.set("unknown", unknown).style = Value::Style::Flow;
  entry.set("source", fmt::format("{}:{}", pool.location.file(), pool.location.line));
  return entry;
}

std::string nodeCountOf(const Pool& pool) {
  if (pool.isObserved()) return counted(static_cast<std::size_t>(pool.maxNodes.value_or(0)), "node") + " now";
  if (!pool.maxNodes) return pool.minNodes ? fmt::format("{} or more nodes", *pool.minNodes) : "any number of nodes";
  if (pool.minNodes == pool.maxNodes) return counted(static_cast<std::size_t>(*pool.maxNodes), "node");
  return fmt::format("{} to {} nodes", pool.minNodes.value_or(0), *pool.maxNodes);
}

void writePool(const Pool& pool, const Terminal& out) {
  const auto row = [&](std::string_view heading, const std::string& text) {
    out.line(fmt::format("  {:8}{}", heading, printable(text)));
  };
  const bool allSpot = std::ranges::all_of(pool.shapes, &NodeShape::spot);
  const char* spot = allSpot ? ", spot" : ", spot and on-demand";
  out.line(fmt::format(
      "{}  {}{}  {}", out.paint(Terminal::Ink::Bold, pool.name), nodeCountOf(pool), pool.hasSpot() ? spot : "",
      out.paint(Terminal::Ink::Faint, fmt::format("({}:{})", pool.location.file(), pool.location.line))));
  Resources size = sizeOf(pool);
  std::erase_if(size, [](const auto& entry) { return !entry.second.isPositive(); });
  row("size", size.empty() ? "unknown" : describe(size) + (isRaw(pool) ? " (raw capacity)" : " (allocatable)"));
  if (isRaw(pool)) row("", describeRange(pool) + " (allocatable)");
  if (const Strings& zones = pool.shapes.front().zoneNumbers; !zones.empty()) row("zones", join(zones));
  const std::vector<Taint> taints = pool.commonTaints();
  const char* unlisted = pool.shapes.front().taintsUnknown ? "unknown" : "none";
  row("taints", taints.empty() ? unlisted : describe(taints));
  if (!taints.empty() && pool.shapes.front().taintsUnknown) row("", "and others that are unknown");
  std::string_view heading = "labels";
  for (const auto& [key, value] : pool.commonLabels())
    row(std::exchange(heading, ""), fmt::format("{}={}", key, value));
  for (const Requirement& choice : choicesOf(pool)) {
    const bool isOpen = choice.op == Operator::NotIn && choice.values.empty();
    if (!isOpen) row(std::exchange(heading, ""), choice.text());
  }
  if (pool.shapes.front().labelsUnknown) row(heading, "and others that are unknown");
}

}  // namespace

Exit runPools(const Options& given) {
  Options options = given;
  options.policy.poolFiles.insert(options.policy.poolFiles.end(), given.input.paths.begin(), given.input.paths.end());
  options.input.paths.clear();
  const Setup setup = Setup::ofOneCluster(options);
  tellNotices(setup.loaded.notices, true);
  LoadedObjects live;
  if (options.input.cluster) live = loadObjects(setup);
  if (options.input.cluster && reportUnseen(live, options)) return Exit::Trouble;
  Environments environments(live, setup);
  const auto evaluation = environments.evaluate(environments.all().front());
  const Fleet& fleet = evaluation->fleet();
  if (!fleet.isKnown())
    throw InputError({}, "no node pools are known",
                     "give a file with --pools, or list them under `pools` in the policy");
  const Terminal out(stdout, options.output.colour);
  Value listing = Value::list();
  for (const Pool& pool : fleet.pools()) {
    if (options.output.format == "text") writePool(pool, out);
    listing.append(poolValue(pool));
  }
  const Value document = Value::map({{"pools", listing}});
  if (options.output.format == "json") out.line(toPrettyJson(document));
  if (options.output.format == "yaml") out.write(toYaml(document));
  Strings others;
  for (const OtherCapacity& other : fleet.others()) addUnique(others, other.name);
  if (!others.empty()) tell(fmt::format("pods may also run on {}, which this listing leaves out", joinSome(others, 3)));
  return Exit::Clean;
}

}  // namespace podberth
