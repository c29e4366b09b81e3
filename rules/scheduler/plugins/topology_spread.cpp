#include "rules/scheduler/plugins/topology_spread.h"

namespace podberth {

TopologySpreadFilter::TopologySpreadFilter(const PodTraits& pod, ClusterSnapshot& cluster, NodeClassCache& verdicts)
    : cluster_(cluster), verdicts_(verdicts) {
  for (const Spread& spread : pod.pod->spreads) tallies_.push_back({&spread, &cluster.topology(spread.topologyKey)});
  for (Tally& tally : tallies_) count(tally, pod);
}

bool TopologySpreadFilter::counts(Tally& tally, NodeIndex node) const {
  const NodeSummary& summary = cluster_.summaries()[node];
  const auto lacksLabel = [&](const Tally& one) { return one.topology->domainOf(node) == Topology::kAbsent; };
  if (summary.isGone || !Topology::isDomain(tally.topology->domainOf(node)) ||
      std::ranges::any_of(tallies_, lacksLabel))
    return false;
  Truth& known = tally.byNodeClass[summary.nodeClass];
  if (known == Truth::Unknown || verdicts_.mindsNames())
    known = meetsPolicies(*tally.spread, node) ? Truth::Yes : Truth::No;
  return known == Truth::Yes;
}

// By default a tainted or cordoned node counts, and so holds the minimum down although no pod can go there.
bool TopologySpreadFilter::meetsPolicies(const Spread& spread, NodeIndex node) const {
  const FilterResult& verdict = verdicts_.of(node);
  if (verdict.fits()) return true;
  if (spread.honoursAffinity && verdict.has<refusal::Unselected>()) return false;
  if (!spread.honoursTaints) return true;
  const bool cordonTainted =
      verdict.has<refusal::Cordoned>() && contains(cluster_[node].state.shape().taints, cordonTaint());
  return !cordonTainted && !verdict.has<refusal::Untolerated>();
}

void TopologySpreadFilter::count(Tally& tally, const PodTraits& pod) const {
  const Spread& spread = *tally.spread;
  tally.byNodeClass.assign(cluster_.nodeClasses().size(), Truth::Unknown);
  tally.pods.assign(tally.topology->size(), kNoEligibleNode);
  for (NodeIndex node = 0; node < cluster_.size(); ++node) {
    const std::size_t domain = tally.topology->domainOf(node);
    if (!Topology::isDomain(domain) || tally.pods[domain] != kNoEligibleNode || !counts(tally, node)) continue;
    tally.pods[domain] = 0;
    ++tally.domains;
  }
  const PodSelector selector(spread, pod);
  tally.own = selector.selects(pod, cluster_.facts()) == Truth::Yes ? 1 : 0;
  // The scheduler counts no pod for an empty selector, though it matches them all.
  if (selector.labels() != nullptr && !selector.labels()->requirements.empty()) {
    tally.countsTwins = tally.own == 1;
    cluster_.podIndex().forEachSelected(selector, [&](const PodInfo& other, Truth /*truth*/) {
      if (!other.workload->terminating && counts(tally, other.node)) ++tally.pods[tally.topology->domainOf(other.node)];
    });
  }
  const auto eligibleFirst = [](std::int64_t pods) { return static_cast<std::uint64_t>(pods); };
  tally.emptiest =
      static_cast<std::size_t>(std::ranges::min_element(tally.pods, {}, eligibleFirst) - tally.pods.begin());
}

void TopologySpreadFilter::notePlaced(const PodInfo& twin) {
  for (Tally& tally : tallies_) {
    if (!tally.countsTwins || !counts(tally, twin.node)) continue;
    const std::size_t domain = tally.topology->domainOf(twin.node);
    const std::int64_t before = tally.pods[domain]++;
    if (domain != tally.emptiest) continue;
    // Going on from here, each domain is passed once for each rise of the minimum.
    for (std::size_t step = 1; step < tally.pods.size() && tally.emptiest == domain; ++step) {
      if (const std::size_t next = (domain + step) % tally.pods.size(); tally.pods[next] == before)
        tally.emptiest = next;
    }
  }
}

void TopologySpreadFilter::check(NodeIndex node, FilterResult& fit) const {
  for (const Tally& tally : tallies_) {
    const Spread& spread = *tally.spread;
    const std::size_t domain = tally.topology->domainOf(node);
    if (domain == Topology::kAbsent) fit.reasons.emplace_back(refusal::NoSpreadLabel{&spread});
    if (domain == Topology::kUnknown) addUnique(fit.unchecked, "label " + spread.topologyKey);
    if (!Topology::isDomain(domain)) continue;
    const bool enoughDomains = tally.domains >= std::max<std::int64_t>(spread.minDomains, 1);
    const std::int64_t fewest = enoughDomains ? tally.pods[tally.emptiest] : 0;
    const std::int64_t pods = std::max<std::int64_t>(tally.pods[domain], 0) + tally.own;
    if (pods - fewest > spread.maxSkew)
      fit.reasons.emplace_back(refusal::Skewed{&spread, tally.topology->nameOf(domain), pods,
                                               enoughDomains ? tally.topology->nameOf(tally.emptiest) : "", fewest,
                                               tally.domains});
  }
}

}  // namespace podberth
