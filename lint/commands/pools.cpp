#include <fmt/format.h>

#include "lint/commands/commands.h"
#include "lint/input/corpus.h"
#include "lint/input/environments.h"
#include "lint/io/terminal.h"
#include "lint/verdict.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

// What the largest of the pool's nodes has.
Resources sizeOf(const Pool& pool) {
  Resources size;
  for (const NodeShape& shape : pool.shapes) raiseTo(size, shape.size);
  if (pool.isObserved()) std::erase_if(size, [](const auto& entry) { return !entry.second.isPositive(); });
  return size;
}

bool isRaw(const Pool& pool) { return pool.shapes.front().sizeKind == NodeShape::Size::Capacity; }

// Labels whose value is one of several, on different nodes.
Requirements choicesOf(const Pool& pool) {
  const Labels common = pool.commonLabels();
  Requirements choices = pool.shapes.front().possibleLabels;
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
  Value labels = Value::map();
  for (const auto& [key, value] : pool.commonLabels()) labels.set(key, value);
  Value taints = Value::list();
  for (const Taint& taint : pool.commonTaints()) taints.append(taint.text());
  Value entry = Value::map({{"name", pool.name},
                            {"labels", labels},
                            {"taints", taints},
                            {"minNodes", pool.minNodes},
                            {"maxNodes", pool.maxNodes},
                            {"spot", pool.hasSpot()},
                            {"provider", kProviders.at(static_cast<std::size_t>(pool.shapes.front().provider))}});
  Value size = Value::map();
  for (const auto& [name, amount] : sizeOf(pool)) size.set(name, amount.text());
  if (!size.isEmpty()) entry.set(isRaw(pool) ? "capacity" : "allocatable", size);
  Value choices = Value::list();
  for (const Requirement& choice : choicesOf(pool)) choices.append(choice.toValue()).style = Value::Style::Flow;
  if (!choices.isEmpty()) entry.set("requirements", choices);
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
  const std::vector<Taint> taints = pool.commonTaints();
  row("taints", taints.empty() ? "none" : describe(taints));
  std::string_view heading = "labels";
  for (const auto& [key, value] : pool.commonLabels())
    row(std::exchange(heading, ""), fmt::format("{}={}", key, value));
  for (const Requirement& choice : choicesOf(pool)) row(std::exchange(heading, ""), choice.text());
}

}  // namespace

Exit runPools(const Options& given) {
  Options options = given;
  options.policy.poolFiles.insert(options.policy.poolFiles.end(), given.input.paths.begin(), given.input.paths.end());
  options.input.paths.clear();
  const Setup setup(options);
  tellNotices(setup.loaded);
  Corpus live;
  if (options.input.cluster) live = readCorpus(setup);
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
  return Exit::Clean;
}

}  // namespace podberth
