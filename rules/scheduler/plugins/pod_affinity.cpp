#include "rules/scheduler/plugins/pod_affinity.h"

namespace podberth {

PodAffinityFilter::PodAffinityFilter(const PodTraits& pod, ClusterSnapshot& cluster, Strings& unchecked) {
  std::vector<PodSelector> selectors;
  for (const PodTerm& term : pod.pod->podAffinity) {
    const Topology& topology = cluster.topology(term.topologyKey);
    tallies_.push_back({&term, &topology, std::vector<bool>(topology.size())});
    selectors.emplace_back(term, pod);
  }
  if (selectors.empty()) return;
  const auto meetsAll = [&](const PodTraits& other) {
    Truth truth = Truth::Yes;
    for (const PodSelector& selector : selectors) truth = std::min(truth, selector.selects(other, cluster.facts()));
    if (truth == Truth::Unknown) addUnique<std::string>(unchecked, std::string(kUnknownNamespaceLabels));
    return truth;
  };
  bool surelySome = false;
  cluster.podIndex().forEachSelected(selectors.front(), [&](const PodInfo& other, Truth /*truth*/) {
    const Truth truth = meetsAll(other);
    for (Tally& tally : tallies_) {
      const std::size_t domain = tally.topology->domainOf(other.node);
      if (truth == Truth::No || !Topology::isDomain(domain)) continue;
      tally.hasCompanion[domain] = true;
      noneAnywhere_ = false;
      surelySome = surelySome || truth == Truth::Yes;
    }
  });
  // The first of a group that is drawn to itself has to start somewhere.
  drawnToTwins_ = !surelySome && meetsAll(pod) != Truth::No;
  const bool mayBeUnseen =
      cluster.facts().withholds("Pod") && std::ranges::none_of(selectors, &PodSelector::staysInItsNamespace);
  mayGoAnywhere_ = drawnToTwins_ || mayBeUnseen;
}

// Only the first changes anything: the others go where there is a companion already.
void PodAffinityFilter::notePlaced(const PodInfo& twin) {
  for (Tally& tally : tallies_) {
    const std::size_t domain = tally.topology->domainOf(twin.node);
    if (!drawnToTwins_ || !Topology::isDomain(domain)) continue;
    tally.hasCompanion[domain] = true;
    noneAnywhere_ = mayGoAnywhere_ = false;
  }
}

void PodAffinityFilter::check(NodeIndex node, FilterResult& fit) const {
  for (const Tally& tally : tallies_) {
    const std::size_t domain = tally.topology->domainOf(node);
    if (domain == Topology::kAbsent) {
      fit.reasons.emplace_back(refusal::NoCompanion{tally.term, std::nullopt, false});
    } else if (domain == Topology::kUnknown) {
      addUnique(fit.unchecked, "label " + tally.term->topologyKey);
    } else if (!mayGoAnywhere_ && !tally.hasCompanion[domain]) {
      fit.reasons.emplace_back(
          refusal::NoCompanion{tally.term, noneAnywhere_ ? "" : tally.topology->nameOf(domain), noneAnywhere_});
    }
  }
}

}  // namespace podberth
