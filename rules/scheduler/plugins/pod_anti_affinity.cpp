#include "rules/scheduler/plugins/pod_anti_affinity.h"

namespace podberth {

PodAntiAffinityFilter::PodAntiAffinityFilter(const PodTraits& pod, ClusterSnapshot& cluster, Strings& unchecked) {
  const auto meet = [&](const PodInfo& other, const PodTerm& term, bool own, Truth truth) {
    if (truth == Truth::Unknown) addUnique<std::string>(unchecked, std::string(kUnknownNamespaceLabels));
    if (truth == Truth::Yes) close(other, term, own, cluster);
  };
  for (const PodTerm& term : pod.pod->antiAffinity) {
    const PodSelector selector(term, pod);
    cluster.podIndex().forEachSelected(selector,
                                       [&](const PodInfo& other, Truth truth) { meet(other, term, true, truth); });
    if (selector.selects(pod, cluster.facts()) == Truth::Yes) againstTwins_.push_back(&term);
  }
  cluster.podIndex().forEachRepelling(
      pod, [&](const PodInfo& other, const PodTerm& term, Truth truth) { meet(other, term, false, truth); });
}

void PodAntiAffinityFilter::close(const PodInfo& other, const PodTerm& term, bool own, ClusterSnapshot& cluster) {
  Closures& closures = closuresFor(term, own, cluster);
  const std::size_t domain = closures.topology->domainOf(other.node);
  if (Topology::isDomain(domain) && closures.by[domain].first == nullptr) closures.by[domain] = {&other, &term};
}

void PodAntiAffinityFilter::notePlaced(const PodInfo& twin, ClusterSnapshot& cluster) {
  for (const PodTerm* term : againstTwins_) close(twin, *term, true, cluster);
}

PodAntiAffinityFilter::Closures& PodAntiAffinityFilter::closuresFor(const PodTerm& term, bool own,
                                                                    ClusterSnapshot& cluster) {
  const auto known = std::ranges::find_if(closures_, [&](const Closures& one) {
    return one.own == own && (own ? one.term == &term : one.term->topologyKey == term.topologyKey);
  });
  if (known != closures_.end()) return *known;
  Closures& made = closures_.emplace_back(Closures{&term, own, &cluster.topology(term.topologyKey)});
  made.by.resize(made.topology->size());
  return made;
}

void PodAntiAffinityFilter::check(NodeIndex node, FilterResult& fit) const {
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

}  // namespace podberth
