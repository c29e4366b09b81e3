#include "rules/checks/support/landing.h"

#include <fmt/format.h>

#include <numeric>
#include <set>
#include <unordered_map>

#include "rules/proofs/conflicts.h"
#include "rules/scheduler/framework/wording.h"

namespace podberth {
namespace {

struct RefusingPools {
  const FilterResult* first;
  Strings pools;
  bool sameTaints = true;
};

// Pools closed by the same taint key, each with its own value, share a line.
std::string reasonsText(const FilterResult& fit, bool byTaintKey) {
  Strings texts;
  for (const Reason& reason : fit.reasons) {
    const bool general = byTaintKey && taintOf(reason) != nullptr;
    texts.push_back(general ? fmt::format("their {} taint is not tolerated", taintOf(reason)->key) : describe(reason));
  }
  return join(texts, "; ");
}

// How many nodes it names, if it is held to named nodes.
std::optional<std::int64_t> namedHosts(const PodRequirements& requirements) {
  std::set<std::string> names;
  for (const Alternative& alternative : requirements.alternatives) {
    const auto naming = std::ranges::find_if(
        alternative.labels, [](const Requirement& one) { return one.key == kHostnameLabel && one.op == Operator::In; });
    if (naming == alternative.labels.end()) return std::nullopt;
    names.insert(naming->values.begin(), naming->values.end());
  }
  return std::ssize(names);
}

}  // namespace

Details refusalsOf(const PoolFitCache& pools, const FilterResults& fits, const std::vector<std::size_t>& refusing,
                   std::size_t most) {
  std::vector<RefusingPools> refusals;
  std::unordered_map<std::string, std::size_t> byText;
  std::size_t leftOut = 0;
  for (const std::size_t index : refusing) {
    const FilterResult& fit = fits[index];
    const std::size_t at = byText.try_emplace(reasonsText(fit, true), byText.size()).first->second;
    if (at >= most) {
      ++leftOut;
      continue;
    }
    RefusingPools& refusal = at == refusals.size() ? refusals.emplace_back(RefusingPools{&fit}) : refusals[at];
    refusal.pools.push_back(pools.at(index).name);
    refusal.sameTaints = refusal.sameTaints && fit.reasons == refusal.first->reasons;
  }
  Details details;
  for (RefusingPools& refusal : refusals) {
    std::ranges::sort(refusal.pools);
    details.emplace_back(reasonsText(*refusal.first, !refusal.sameTaints), refusal.pools);
  }
  if (leftOut > 0) details.emplace_back(fmt::format("and {} more, which `podberth explain` lists", leftOut));
  return details;
}

Details refusalsOf(PoolFitCache& pools, const FeasiblePools& feasible) {
  std::vector<std::size_t> all(pools.all().size());
  std::iota(all.begin(), all.end(), 0);
  return refusalsOf(pools, *pools.fits(feasible), all);
}

std::string DomainLimit::text() const {
  const auto count = static_cast<std::size_t>(domains);
  if (rule->topologyKey == kHostnameLabel) return counted(count, "node");
  return rule->topologyKey == kZoneLabel ? counted(count, "zone") : counted(count, rule->topologyKey + " value");
}

std::optional<DomainLimit> domainLimitOf(const EffectiveWorkload& workload, PoolFitCache& pools) {
  if (workload.elsewhere != nullptr) return std::nullopt;
  std::optional<DomainLimit> tightest;
  const PodInfo own{
      {.pod = workload.pod, .inNamespace = workload->object->effectiveNamespace(), .labels = {&workload->labels}},
      workload.workload};
  for (const PodTerm& rule : workload.pod->antiAffinity) {
    const FeasiblePools& feasible = pools.feasible(workload);
    if (!surelySelects(rule, own, own) || feasible.fitting.empty()) continue;
    const auto isObserved = [&](std::size_t pool) { return pools.at(pool).isObserved(); };
    std::optional<DomainLimit> limit;
    if (const auto domains = mostDomains(pools, feasible.fitting, rule.topologyKey, feasible.requirements))
      limit = {&rule, *domains, std::ranges::any_of(feasible.fitting, isObserved)};
    const auto hosts = rule.topologyKey == kHostnameLabel ? namedHosts(*feasible.requirements) : std::nullopt;
    if (hosts && (!limit || *hosts < limit->domains)) limit = DomainLimit{.rule = &rule, .domains = *hosts};
    if (limit && (!tightest || limit->domains < tightest->domains)) tightest = limit;
  }
  return tightest;
}

std::string showSeconds(std::int64_t seconds) {
  if (seconds >= 3600 && seconds % 3600 == 0) return fmt::format("{} h", seconds / 3600);
  return seconds >= 120 && seconds % 60 == 0 ? fmt::format("{} min", seconds / 60) : fmt::format("{} s", seconds);
}

void allowForOtherNodes(const EffectiveWorkload& workload, Finding& finding) {
  if (workload.elsewhere != nullptr) {
    finding.atMost(Severity::Note).statement += fmt::format(", unless it runs on {}", *workload.elsewhere);
  } else if (!workload.pod->runtimeClass.empty()) {
    finding.atMost(Severity::Warning).statement +=
        fmt::format(", unless RuntimeClass {} adds tolerations", workload.pod->runtimeClass);
  }
}

}  // namespace podberth
