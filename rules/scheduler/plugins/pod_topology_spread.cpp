#include <algorithm>

#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

// A pod may not leave its domain more than maxSkew pods above the emptiest one.
class PodTopologySpread : public PreparedFilter {
 public:
  explicit PodTopologySpread(const CycleState& state) : cluster_(state.cluster), verdicts_(state.nodeClasses) {
    for (const Spread& spread : state.pod.pod->spreads)
      tallies_.push_back({&spread, &cluster_.topology(spread.topologyKey)});
    for (Tally& tally : tallies_) count(tally, state.pod);
  }

  void filter(NodeIndex node, FilterResult& fit) const override {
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

  void addPod(const PodInfo& replica) override {
    for (Tally& tally : tallies_) {
      if (!tally.countsReplicas || !counts(tally, replica.node)) continue;
      const std::size_t domain = tally.topology->domainOf(replica.node);
      const std::int64_t before = tally.pods[domain]++;
      if (domain != tally.emptiest) continue;
      // Going on from here, each domain is passed once for each rise of the minimum.
      for (std::size_t step = 1; step < tally.pods.size() && tally.emptiest == domain; ++step) {
        if (const std::size_t next = (domain + step) % tally.pods.size(); tally.pods[next] == before)
          tally.emptiest = next;
      }
    }
  }

 private:
  static constexpr std::int64_t kNoEligibleNode = -1;

  // One for each constraint.
  struct Tally {
    const Spread* spread;
    const Topology* topology;
    std::vector<std::int64_t> pods;  // by domain
    std::int64_t own = 0;            // 1 if the pod itself would count
    std::int64_t domains = 0;
    std::size_t emptiest = 0;
    bool countsReplicas = false;
    std::vector<Truth> byNodeClass;  // whether such nodes count
  };

  bool counts(Tally& tally, NodeIndex node) const {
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
  bool meetsPolicies(const Spread& spread, NodeIndex node) const {
    const FilterResult& verdict = verdicts_.of(node);
    if (verdict.fits()) return true;
    if (spread.honoursAffinity && verdict.has<refusal::Unselected>()) return false;
    if (!spread.honoursTaints) return true;
    const bool cordonTainted =
        verdict.has<refusal::Cordoned>() && contains(cluster_[node].state.shape().taints, cordonTaint());
    return !cordonTainted && !verdict.has<refusal::Untolerated>();
  }

  void count(Tally& tally, const PodTraits& pod) const {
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
      tally.countsReplicas = tally.own == 1;
      cluster_.podIndex().forEachSelected(selector, [&](const PodInfo& other, Truth /*truth*/) {
        if (!other.workload->terminating && counts(tally, other.node))
          ++tally.pods[tally.topology->domainOf(other.node)];
      });
    }
    const auto eligibleFirst = [](std::int64_t pods) { return static_cast<std::uint64_t>(pods); };
    tally.emptiest =
        static_cast<std::size_t>(std::ranges::min_element(tally.pods, {}, eligibleFirst) - tally.pods.begin());
  }

  ClusterSnapshot& cluster_;
  NodeClassCache& verdicts_;
  std::vector<Tally> tallies_;
};

std::unique_ptr<PreparedFilter> prepareSpread(const CycleState& state) {
  return state.pod.pod->spreads.empty() ? nullptr : std::make_unique<PodTopologySpread>(state);
}

}  // namespace

const Plugin kPodTopologySpread{.preFilter = prepareSpread};

}  // namespace podberth
