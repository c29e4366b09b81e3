#include "rules/proofs/conflicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "rules/proofs/bounds.h"
#include "rules/scheduler/framework/wording.h"

namespace podberth {
namespace {

bool isSureOf(const PodSelector& selector, const Strings& ownKeys, const PodInfo& owner, const PodInfo& other) {
  static const ClusterFacts kNoNamespaces;
  // An operator may add any label.
  const auto mayBeAdded = [](const std::string& key, const PodInfo& to) {
    return !to.workload->labels.contains(key) && (isControllerLabel(key) || !to.workload->site->isBuiltIn());
  };
  const auto maySetApart = [&](const std::string& key) {
    return mayBeAdded(key, owner) && (!isRevisionLabel(key) || owner.workload != other.workload);
  };
  return selector.selects(other, kNoNamespaces) == Truth::Yes && std::ranges::none_of(ownKeys, maySetApart) &&
         std::ranges::none_of(selector.labels()->requirements,
                              [&](const Requirement& one) { return mayBeAdded(one.key, other); });
}

const PodTerm* termAgainst(const PodInfo& owner, const PodInfo& other, std::string_view topologyKey) {
  const auto& terms = owner.pod->antiAffinity;
  const auto found = std::ranges::find_if(
      terms, [&](const PodTerm& term) { return term.topologyKey == topologyKey && surelySelects(term, owner, other); });
  return found != terms.end() ? &*found : nullptr;
}

std::optional<Proof> byOwnTerms(const Load& load) {
  const PodInfo& pod = load.podGroup->model;
  for (const PodTerm& drawn : pod.pod->podAffinity) {
    for (PodTerm repelled : pod.pod->antiAffinity) {
      repelled.path = drawn.path;
      static const ClusterFacts kNoNamespaces;
      const bool mayBeFirst = load.pods == 1 && PodSelector(drawn, pod).selects(pod, kNoNamespaces) != Truth::No;
      if (repelled != drawn || mayBeFirst || !drawn.matchLabelKeys.empty()) continue;
      return Proof{.cause = Cause::Conflict,
                   .text = fmt::format("it must be both near to and apart from {}", podsOf(drawn)),
                   .path = drawn.path};
    }
  }
  return std::nullopt;
}

// The pools in which some node has no DaemonSet that is in the pod's way.
std::vector<std::size_t> poolsFreeOfRivals(const Load& load, const PoolFitCache& pools, Proof& proof) {
  const PodInfo& pod = load.podGroup->model;
  const auto isRival = [&](const PodInfo* daemon) {
    const auto clash = clashOf(pod, *daemon);
    if (clash) {
      proof.text = fmt::format("DaemonSet {} runs on every node that it could use, and {}", daemon->name, clash->text);
      proof.path = clash->path;
    }
    return clash.has_value();
  };
  const auto isClosed = [&](const NodeInfo& node) {
    return !fit(*pod.requirements, NodeInfo(node.shape())).fits() || std::ranges::any_of(node.pods(), isRival);
  };
  std::vector<std::size_t> free = *load.pools;
  std::erase_if(free, [&](std::size_t pool) { return std::ranges::all_of(pools.emptyNodesOf(pool), isClosed); });
  return free;
}

// Gathers pods of which no two may share a domain, until they outnumber the domains.
std::optional<Proof> byRivals(const Load& load, const Loads& all, const PoolFitCache& pools, std::string_view key) {
  Proof proof{.cause = Cause::Conflict};
  Loads rivals;
  std::vector<std::size_t> reached;
  std::int64_t pods = 0;
  std::optional<Clash> reason;
  const auto admit = [&](const Load& next) {
    const PodInfo& pod = next.podGroup->model;
    const auto withTwins = next.pods > 1 ? clashOf(pod, pod, key) : std::nullopt;
    if (!reason) reason = rivals.empty() ? withTwins : clashOf(load.podGroup->model, pod, key);
    rivals.push_back(next);
    proof.involve(next, withTwins ? next.pods : 1);
    pods += withTwins ? next.pods : 1;
    Proof unused;
    for (const std::size_t pool : poolsFreeOfRivals(next, pools, unused)) addUnique(reached, pool);
    const auto domains = mostDomains(pools, reached, key);
    if (!domains || pods <= *domains || !reason) return false;
    const std::string noun = key == kHostnameLabel ? "node" : std::string(key.substr(key.rfind('/') + 1));
    proof.text = fmt::format("{} pods need a {} each, since {}, and there can be only {}", pods, noun, reason->text,
                             counted(static_cast<std::size_t>(*domains), noun));
    proof.path = reason->path;
    restOn(proof, pools, reached);
    return true;
  };
  if (admit(load)) return proof;
  for (const Load& other : all) {
    const auto clashes = [&](const Load& rival) {
      return rival.podGroup != other.podGroup && clashOf(rival.podGroup->model, other.podGroup->model, key);
    };
    if (std::ranges::all_of(rivals, clashes) && admit(other)) return proof;
  }
  return std::nullopt;
}

}  // namespace

bool surelySelects(const PodTerm& term, const PodInfo& owner, const PodInfo& other) {
  return term.mismatchLabelKeys.empty() && isSureOf(PodSelector(term, owner), term.matchLabelKeys, owner, other);
}

bool surelySelects(const Spread& spread, const PodInfo& owner) {
  return isSureOf(PodSelector(spread, owner), spread.matchLabelKeys, owner, owner);
}

std::optional<Clash> clashOf(const PodInfo& one, const PodInfo& other, std::string_view topologyKey) {
  for (const HostPort& port : one.pod->hostPorts) {
    const auto clashes = [&](const HostPort& held) { return held.clashesWith(port); };
    if (topologyKey == kHostnameLabel && std::ranges::any_of(other.pod->hostPorts, clashes))
      return Clash{fmt::format("they use the same host port, {}/{}", port.number, port.protocol), port.path};
  }
  if (const PodTerm* term = termAgainst(one, other, topologyKey))
    return Clash{"its anti-affinity keeps it from " + podsOf(*term), term->path};
  if (const PodTerm* term = termAgainst(other, one, topologyKey))
    return Clash{fmt::format("the anti-affinity of {} keeps away {}", other.name, podsOf(*term))};
  return std::nullopt;
}

std::int64_t mostKeptApart(const Loads& loads) {
  std::int64_t most = 0;
  for (const Load& load : loads) {
    if (load.pods > most && clashOf(load.podGroup->model, load.podGroup->model)) most = load.pods;
  }
  return most;
}

std::optional<Proof> conflictProof(const Load& load, const Loads& all, const PoolFitCache& pools) {
  std::optional<Proof> proof = byOwnTerms(load);
  if (Proof byDaemons{.cause = Cause::Conflict}; !proof && poolsFreeOfRivals(load, pools, byDaemons).empty()) {
    restOn(byDaemons, pools, *load.pools);
    proof = std::move(byDaemons);
  }
  if (proof) {
    proof->involve(load, load.pods);
    return proof;
  }
  StringViews keys{kHostnameLabel, kZoneLabel};
  for (const PodTerm& term : load.podGroup->model.pod->antiAffinity)
    addUnique<std::string_view>(keys, term.topologyKey);
  for (const std::string_view key : keys) {
    if (!proof) proof = byRivals(load, all, pools, key);
  }
  return proof;
}

std::optional<std::int64_t> mostDomains(const PoolFitCache& pools, const std::vector<std::size_t>& indexes,
                                        std::string_view key, const PodRequirements* only) {
  if (key == kHostnameLabel) return mostNodes(pools, indexes);
  std::set<std::string> values;
  for (const std::size_t index : indexes) {
    for (const NodeShape& shape : pools.at(index).shapes) {
      if (only != nullptr && !fit(*only, NodeInfo(shape)).fits()) continue;
      const auto domains = domainsOf(shape, key);
      if (!domains) return std::nullopt;
      for (const std::string& value : *domains) {
        const Requirement here{std::string(key), Operator::In, {value}};
        const auto allows = [&](const Alternative& one) { return satisfiable(key, one.labels, {&here, 1}); };
        if (only == nullptr || std::ranges::any_of(only->alternatives, allows)) values.insert(value);
      }
    }
  }
  return std::ssize(values);
}

std::optional<Strings> domainsOf(const NodeShape& shape, std::string_view key) {
  if (const std::string* value = valueOf(shape.labels, key)) return Strings{*value};
  for (const Requirement& possible : shape.possibleLabels) {
    if (possible.key == key && possible.op == Operator::In) return possible.values;
  }
  return std::nullopt;
}

}  // namespace podberth
