#include <algorithm>

#include "rules/scheduler/plugins/registry.h"

namespace podberth {
namespace {

// For each term, the node's domain must hold a pod that meets all the terms.
class RequiredAffinity {
 public:
  RequiredAffinity(const PodTraits& pod, ClusterSnapshot& cluster, Strings& unchecked) {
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
    drawnToReplicas_ = !surelySome && meetsAll(pod) != Truth::No;
    const bool mayBeUnseen =
        cluster.facts().withholds("Pod") && std::ranges::none_of(selectors, &PodSelector::staysInItsNamespace);
    mayGoAnywhere_ = drawnToReplicas_ || mayBeUnseen;
  }

  void filter(NodeIndex node, FilterResult& fit) const {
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

  // Only the first changes anything: the others go where there is a companion already.
  void addPod(const PodInfo& replica) {
    for (Tally& tally : tallies_) {
      const std::size_t domain = tally.topology->domainOf(replica.node);
      if (!drawnToReplicas_ || !Topology::isDomain(domain)) continue;
      tally.hasCompanion[domain] = true;
      noneAnywhere_ = mayGoAnywhere_ = false;
    }
  }

 private:
  struct Tally {
    const PodTerm* term;
    const Topology* topology;
    std::vector<bool> hasCompanion;  // by domain
  };

  std::vector<Tally> tallies_;
  bool drawnToReplicas_ = false;
  bool noneAnywhere_ = true;
  bool mayGoAnywhere_ = false;
};

// Adds anti-affinity: a domain is closed by a pod there that one of this pod's terms selects, or whose own term selects
// this pod.
class InterPodAffinity : public PreparedFilter {
 public:
  InterPodAffinity(const PodTraits& pod, ClusterSnapshot& cluster, Strings& unchecked)
      : cluster_(cluster), affinity_(pod, cluster, unchecked) {
    const auto meet = [&](const PodInfo& other, const PodTerm& term, bool own, Truth truth) {
      if (truth == Truth::Unknown) addUnique<std::string>(unchecked, std::string(kUnknownNamespaceLabels));
      if (truth == Truth::Yes) close(other, term, own);
    };
    for (const PodTerm& term : pod.pod->antiAffinity) {
      const PodSelector selector(term, pod);
      cluster.podIndex().forEachSelected(selector,
                                         [&](const PodInfo& other, Truth truth) { meet(other, term, true, truth); });
      if (selector.selects(pod, cluster.facts()) == Truth::Yes) againstReplicas_.push_back(&term);
    }
    cluster.podIndex().forEachRepelling(
        pod, [&](const PodInfo& other, const PodTerm& term, Truth truth) { meet(other, term, false, truth); });
  }

  void filter(NodeIndex node, FilterResult& fit) const override {
    affinity_.filter(node, fit);
    const std::size_t first = fit.reasons.size();
    for (const Closures& closures : closures_) {
      const std::size_t domain = closures.topology->domainOf(node);
      if (domain == Topology::kUnknown) addUnique(fit.unchecked, "label " + closures.term->topologyKey);
      if (!Topology::isDomain(domain)) continue;
      const auto& [other, term] = closures.by[domain];
      if (other == nullptr) continue;
      // Replicas repel each other both ways, which is one reason.
      const auto isMirrorImage = [&, other = other, term = term](const Reason& reason) {
        const auto& earlier = std::get<refusal::Repelled>(reason);
        return !closures.own && earlier.other == other && *earlier.term == *term;
      };
      if (std::none_of(fit.reasons.begin() + static_cast<std::ptrdiff_t>(first), fit.reasons.end(), isMirrorImage))
        fit.reasons.emplace_back(refusal::Repelled{term, closures.own, other, closures.topology->nameOf(domain)});
    }
  }

  void addPod(const PodInfo& replica) override {
    affinity_.addPod(replica);
    for (const PodTerm* term : againstReplicas_) close(replica, *term, true);
  }

 private:
  // One for each of the pod's own terms, and one for each topology key among the others' terms.
  struct Closures {
    const PodTerm* term;
    bool own;
    const Topology* topology;
    std::vector<std::pair<const PodInfo*, const PodTerm*>> by;  // by domain: the first pod in the way, and the term
  };

  void close(const PodInfo& other, const PodTerm& term, bool own) {
    auto closures = std::ranges::find_if(closures_, [&](const Closures& one) {
      return one.own == own && (own ? one.term == &term : one.term->topologyKey == term.topologyKey);
    });
    if (closures == closures_.end()) {
      closures = closures_.insert(closures, {&term, own, &cluster_.topology(term.topologyKey)});
      closures->by.resize(closures->topology->size());
    }
    const std::size_t domain = closures->topology->domainOf(other.node);
    if (Topology::isDomain(domain) && closures->by[domain].first == nullptr) closures->by[domain] = {&other, &term};
  }

  ClusterSnapshot& cluster_;
  RequiredAffinity affinity_;
  std::vector<Closures> closures_;
  std::vector<const PodTerm*> againstReplicas_;
};

// A pod with no terms of its own may still be kept away by those of others.
std::unique_ptr<PreparedFilter> prepareAffinity(const CycleState& state) {
  return std::make_unique<InterPodAffinity>(state.pod, state.cluster, state.unchecked);
}

}  // namespace

const Plugin kInterPodAffinity{.preFilter = prepareAffinity};

}  // namespace podberth
