#include "rules/scheduler/schedule_one.h"

namespace podberth {

FilterState::FilterState(const PodTraits& pod, ClusterSnapshot& cluster, NodeClassCache* shared)
    : requirements_(*pod.requirements),
      cluster_(cluster),
      unchecked_(pod.pod->unchecked),
      ownClasses_(requirements_, cluster),
      nodeClasses_(shared != nullptr ? *shared : ownClasses_) {
  for (std::size_t i = 0; i < kPlugins.size(); ++i) {
    if (kPlugins[i]->preFilter != nullptr)
      prepared_[i] = kPlugins[i]->preFilter({pod, cluster, nodeClasses_, unchecked_});
  }
  if (!pod.pod->scheduler.empty()) unchecked_.push_back("the rules of scheduler " + pod.pod->scheduler);
  if (cluster.facts().withholds("Pod")) unchecked_.emplace_back("the Pods that could not be listed");
}

const FilterResult& FilterState::run(NodeIndex node, bool exhaustive) {
  const NodeInfo& info = cluster_[node].state;
  fit_ = nodeClasses_.of(node);
  for (std::size_t i = 0; i < kPlugins.size() && (exhaustive || fit_.fits()); ++i) {
    if (kPlugins[i]->filterNode != nullptr) kPlugins[i]->filterNode(requirements_, info, fit_);
    if (prepared_[i]) prepared_[i]->filter(node, fit_);
  }
  return fit_;
}

void FilterState::addPod(const PodInfo& replica) {
  for (const auto& prepared : prepared_) {
    if (prepared) prepared->addPod(replica);
  }
}

void FilterState::turnTo(const PodTraits& replica) {
  Strings unchecked;
  for (std::size_t i = 0; i < kPlugins.size(); ++i) {
    if (kPlugins[i]->readsClaims) prepared_[i] = kPlugins[i]->preFilter({replica, cluster_, nodeClasses_, unchecked});
  }
}

NodeIndex scheduleOne(const PodTraits& pod, ClusterSnapshot& cluster, std::string_view except) {
  FilterState state(pod, cluster);
  for (NodeIndex node = 0; node < cluster.size(); ++node) {
    if (cluster[node].name != except && state.admits(node)) return node;
  }
  return kNoNode;
}

Strings uncheckedOnEmptyNode(const Pod& pod) {
  Strings unchecked;
  if (!pod.podAffinity.empty()) unchecked.emplace_back("required pod affinity");
  if (!pod.antiAffinity.empty()) unchecked.emplace_back("required pod anti-affinity");
  if (!pod.claims.empty()) unchecked.emplace_back("where its volumes can attach");
  if (!pod.spreads.empty()) unchecked.emplace_back("topology spread constraints");
  if (!pod.gates.empty()) unchecked.emplace_back("scheduling gates");
  if (!pod.scheduler.empty()) unchecked.push_back("the rules of scheduler " + pod.scheduler);
  if (!pod.hostPorts.empty()) unchecked.emplace_back("free host ports");
  unchecked.insert(unchecked.end(), pod.unchecked.begin(), pod.unchecked.end());
  return unchecked;
}

}  // namespace podberth
