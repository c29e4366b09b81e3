#include "rules/proofs/spread_bound.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "rules/proofs/bounds.h"
#include "rules/proofs/conflicts.h"
#include "rules/scheduler/framework/wording.h"

namespace podberth {
namespace {

// One value of the topology key, or for hostnames all the nodes of one pool.
struct Domain {
  std::int64_t copies = 1;
  std::int64_t room = 0;  // for the load's pods, in each copy
  bool isSure = false;    // it has a node that counts, whatever the autoscaler does
  std::vector<std::size_t> pools;
};

bool lacksLabel(const NodeShape& shape, const std::string& key) {
  return key != kHostnameLabel && !shape.labels.contains(key) && !mayHaveUnlistedLabel(shape, key);
}

bool surelyCounts(const NodeShape& shape, const Spread& spread, const PodInfo& pod) {
  const auto hasLabel = [&](const Spread& one) {
    return one.topologyKey == kHostnameLabel || domainsOf(shape, one.topologyKey);
  };
  const Selection selection = select(pod.requirements->alternatives, shape);
  FilterResult taints;
  kTaintToleration.filterShape(*pod.requirements, shape, taints);
  return std::ranges::all_of(pod.pod->spreads, hasLabel) &&
         (!spread.honoursAffinity || (selection.isCertain() && selection.everyNode)) &&
         (!spread.honoursTaints || taints.fits());
}

std::optional<std::map<std::string, Domain>> domainsFor(const Spread& spread, const Load& load,
                                                        const PoolFitCache& pools) {
  const PodInfo& pod = load.podGroup->model;
  const bool byNode = spread.topologyKey == kHostnameLabel;
  std::map<std::string, Domain> domains;
  for (std::size_t index = 0; index < pools.all().size(); ++index) {
    const Pool& pool = pools.at(index);
    const std::int64_t nodes = pool.maxNodes.value_or(INT32_MAX);
    const std::int64_t each = contains(*load.pools, index) ? podsPerNode(pools, index, *pod.requirements) : 0;
    Strings values = byNode ? Strings{pool.name} : Strings();
    bool isSure = pool.minNodes > 0 && nodes > 0;
    for (const NodeShape& shape : pool.shapes) {
      isSure = isSure && surelyCounts(shape, spread, pod);
      if (byNode || lacksLabel(shape, spread.topologyKey)) continue;
      const auto own = domainsOf(shape, spread.topologyKey);
      if (!own) return std::nullopt;
      for (const std::string& value : *own) addUnique(values, value);
    }
    for (const std::string& value : values) {
      Domain& domain = domains[value];
      domain.copies = byNode ? nodes : 1;
      domain.room = asCount(domain.room + (byNode ? each : each * nodes));
      domain.isSure = domain.isSure || (isSure && values.size() == 1);
      domain.pools.push_back(index);
    }
  }
  return domains;
}

// Other pods that the constraint counts could lift a domain's count to anything.
bool othersMayCount(const Spread& spread, const Load& load, const Domain& domain, Evaluation& evaluation) {
  const PodSelector selector(spread, load.podGroup->model);
  return std::ranges::any_of(evaluation.workloads(), [&](const EffectiveWorkload& other) {
    const PodTraits traits{.inNamespace = other->object->effectiveNamespace(), .labels = {&other->labels}};
    if (other.workload == load.podGroup->workload.workload || selector.selects(traits, evaluation.facts()) == Truth::No)
      return false;
    const auto& fitting = evaluation.pools()->feasible(other).fitting;
    return other.undecided || std::ranges::find_first_of(fitting, domain.pools) != fitting.end();
  });
}

std::optional<Proof> shortfallUnder(const Spread& spread, const Load& load, Evaluation& evaluation) {
  const PoolFitCache& pools = *evaluation.pools();
  const auto isUnlabelled = [&](std::size_t pool) {
    return std::ranges::all_of(pools.at(pool).shapes,
                               [&](const NodeShape& shape) { return lacksLabel(shape, spread.topologyKey); });
  };
  if (std::ranges::all_of(*load.pools, isUnlabelled))
    return Proof{Cause::Spread, fmt::format("no node that it can use has the label {}", spread.topologyKey),
                 "label the nodes, or spread over a label that they have"};
  if (!surelySelects(spread, load.podGroup->model) || spread.selector->requirements.empty()) return std::nullopt;
  const auto domains = domainsFor(spread, load, pools);
  if (!domains) return std::nullopt;
  std::int64_t possible = 0;
  std::optional<std::int64_t> fewest;
  std::string why;
  std::string wayOut;
  for (const auto& [name, domain] : *domains) {
    possible += domain.copies;
    if (!domain.isSure || (fewest && *fewest <= domain.room) || othersMayCount(spread, load, domain, evaluation))
      continue;
    fewest = domain.room;
    const std::string place =
        spread.topologyKey == kHostnameLabel ? "a node of pool " + name : domainName(spread.topologyKey, name);
    why = fmt::format("{} counts, and can take {}", place,
                      domain.room == 0 ? "none of them" : "only " + std::to_string(domain.room));
    if (domain.room == 0)
      wayOut = spread.honoursTaints
                   ? ""
                   : "set nodeTaintsPolicy: Honor, or select its nodes, so that the others do not count";
  }
  if (possible < spread.minDomains) {
    fewest = 0;
    wayOut = "lower minDomains, or add nodes in more domains";
    why = fmt::format("minDomains is {}, and there can be only {}", spread.minDomains, possible);
  }
  if (!fewest) return std::nullopt;
  std::int64_t most = 0;
  std::int64_t unspread = 0;
  for (const auto& [name, domain] : *domains) {
    most = asCount(most + (domain.copies * std::min(domain.room, asCount(*fewest + spread.maxSkew))));
    unspread = asCount(unspread + (domain.copies * domain.room));
  }
  if (most >= load.pods || most == unspread) return std::nullopt;
  return Proof{
      Cause::Spread,
      fmt::format("{}, so with a maxSkew of {} at most {} of the {} can run", why, spread.maxSkew, most, load.pods),
      std::move(wayOut)};
}

}  // namespace

std::optional<Proof> spreadProof(const Load& load, Evaluation& evaluation) {
  for (const Spread& spread : load.podGroup->model.pod->spreads) {
    auto proof = shortfallUnder(spread, load, evaluation);
    if (!proof) continue;
    proof->path = spread.path;
    proof->involve(load, load.pods);
    restOn(*proof, *evaluation.pools(), *load.pools);
    return proof;
  }
  return std::nullopt;
}

}  // namespace podberth
