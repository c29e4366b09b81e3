#include "rules/checks/support/landing.h"

#include <fmt/format.h>

#include <numeric>
#include <set>

namespace podberth {
namespace {

struct Refusal {
  std::string key;
  const Fit* first;
  Strings pools;
  bool sameTaints = true;
};

// Pools closed by the same taint key, each with its own value, share a line.
std::string reasonsText(const Fit& fit, bool byTaintKey) {
  Strings texts;
  for (const Reason& reason : fit.reasons) {
    const bool general = byTaintKey && reason.kind == Reason::Kind::Taint;
    texts.push_back(general ? fmt::format("their {} taint is not tolerated", reason.taint.key) : reason.text);
  }
  return join(texts, "; ");
}

// The values of the label that the shape's nodes can have; empty if that is unbounded or unknown.
std::optional<Strings> domainsOf(const NodeShape& shape, const std::string& key) {
  if (const std::string* value = valueOf(shape.labels, key)) return Strings{*value};
  for (const Requirement& possible : shape.possibleLabels) {
    if (possible.key == key && possible.op == Operator::In) return possible.values;
  }
  return std::nullopt;
}

// Whether the rule is sure to set each of the workload's pods against all the others.
bool repelsOwnReplicas(const AntiAffinity& rule, const Workload& workload) {
  const auto isShared = [&](const std::string& key) { return isRevisionLabel(key) || workload.labels.contains(key); };
  // An operator may add any label.
  const auto mayBeAdded = [&](const Requirement& one) {
    return !workload.labels.contains(one.key) && (isControllerLabel(one.key) || !workload.site->isBuiltIn());
  };
  return rule.selector.matches(workload.labels) && std::ranges::all_of(rule.matchLabelKeys, isShared) &&
         std::ranges::none_of(rule.selector.requirements, mayBeAdded);
}

// How many nodes it names, if it is held to named nodes.
std::optional<std::int64_t> namedHosts(const Demand& demand) {
  std::set<std::string> names;
  for (const Alternative& alternative : demand.alternatives) {
    const auto naming = std::ranges::find_if(
        alternative.labels, [](const Requirement& one) { return one.key == kHostnameLabel && one.op == Operator::In; });
    if (naming == alternative.labels.end()) return std::nullopt;
    names.insert(naming->values.begin(), naming->values.end());
  }
  return std::ssize(names);
}

std::optional<DomainLimit> countDomains(const AntiAffinity& rule, const Workload& workload, const Cluster& cluster) {
  DomainLimit limit{&rule};
  std::set<std::string> values;
  const Demand demand(*workload.pod);
  for (const std::size_t index : cluster.reach(workload).fitting) {
    const Pool& pool = cluster.pools()[index];
    limit.observed = limit.observed || pool.isObserved();
    if (rule.topologyKey == kHostnameLabel) {
      if (!pool.maxNodes) return std::nullopt;
      limit.domains += *pool.maxNodes;
      continue;
    }
    for (const NodeShape& shape : pool.shapes) {
      if (!fit(demand, shape).fits()) continue;
      const auto domains = domainsOf(shape, rule.topologyKey);
      if (!domains) return std::nullopt;
      for (const std::string& value : *domains) {
        const Requirement here{rule.topologyKey, Operator::In, {value}};
        const auto allows = [&](const Alternative& one) { return satisfiable(here.key, one.labels, {&here, 1}); };
        if (std::ranges::any_of(demand.alternatives, allows)) values.insert(value);
      }
    }
  }
  limit.domains += std::ssize(values);
  return limit;
}

}  // namespace

Strings refusalLines(const Cluster& cluster, const Reach& reach, const std::vector<std::size_t>& pools,
                     std::size_t mostLines) {
  std::vector<Refusal> refusals;
  std::size_t leftOut = 0;
  for (const std::size_t index : pools) {
    const Fit& fit = reach.fits[index];
    std::string key = reasonsText(fit, true);
    auto refusal = std::ranges::find(refusals, key, &Refusal::key);
    if (refusal == refusals.end() && refusals.size() == mostLines) {
      ++leftOut;
      continue;
    }
    if (refusal == refusals.end()) refusal = refusals.insert(refusal, Refusal{std::move(key), &fit});
    refusal->pools.push_back(cluster.pools()[index].name);
    refusal->sameTaints = refusal->sameTaints && fit.reasons == refusal->first->reasons;
  }
  std::size_t width = 0;
  for (Refusal& refusal : refusals) {
    std::ranges::sort(refusal.pools);
    width = std::max(width, joinSome(refusal.pools, 6).size());
  }
  Strings lines;
  for (const Refusal& refusal : refusals) {
    lines.push_back(
        fmt::format("{:{}}   {}", joinSome(refusal.pools, 6), width, reasonsText(*refusal.first, !refusal.sameTaints)));
  }
  if (leftOut > 0) lines.push_back(fmt::format("and {} more, which `podberth explain` lists", leftOut));
  return lines;
}

Strings refusalLines(const Cluster& cluster, const Reach& reach) {
  std::vector<std::size_t> all(reach.fits.size());
  std::iota(all.begin(), all.end(), 0);
  return refusalLines(cluster, reach, all);
}

std::string DomainLimit::text() const {
  const auto count = static_cast<std::size_t>(domains);
  if (rule->topologyKey == kHostnameLabel) return counted(count, "node");
  return rule->topologyKey == kZoneLabel ? counted(count, "zone") : counted(count, rule->topologyKey + " value");
}

std::optional<DomainLimit> domainLimitOf(const Workload& workload, const Cluster& cluster) {
  std::optional<DomainLimit> tightest;
  for (const AntiAffinity& rule : workload.pod->antiAffinity) {
    if (!repelsOwnReplicas(rule, workload) || cluster.reach(workload).fitting.empty()) continue;
    auto limit = countDomains(rule, workload, cluster);
    const auto hosts = rule.topologyKey == kHostnameLabel ? namedHosts(Demand(*workload.pod)) : std::nullopt;
    if (hosts && (!limit || *hosts < limit->domains)) limit = DomainLimit{.rule = &rule, .domains = *hosts};
    if (limit && (!tightest || limit->domains < tightest->domains)) tightest = limit;
  }
  return tightest;
}

std::string showSeconds(std::int64_t seconds) {
  if (seconds >= 3600 && seconds % 3600 == 0) return fmt::format("{} h", seconds / 3600);
  return seconds >= 120 && seconds % 60 == 0 ? fmt::format("{} min", seconds / 60) : fmt::format("{} s", seconds);
}

}  // namespace podberth
