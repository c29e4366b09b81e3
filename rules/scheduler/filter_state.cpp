#include "rules/scheduler/filter_state.h"

#include "rules/scheduler/plugins/filters.h"

namespace podberth {

FilterState::FilterState(const PodTraits& pod, ClusterSnapshot& cluster, NodeClassCache* shared)
    : pod_(pod),
      cluster_(cluster),
      unchecked_(pod.pod->unchecked),
      ownShapes_(*pod.requirements, cluster),
      shapes_(shared != nullptr ? *shared : ownShapes_),
      spread_(pod, cluster, shapes_),
      affinity_(pod, cluster, unchecked_),
      antiAffinity_(pod, cluster, unchecked_),
      volumes_(pod, cluster.facts(), unchecked_),
      volumeUse_(std::in_place, pod, cluster) {
  if (!pod.pod->scheduler.empty()) unchecked_.push_back("the rules of scheduler " + pod.pod->scheduler);
  if (cluster.facts().withholds("Pod")) unchecked_.emplace_back("the Pods that could not be listed");
}

void FilterState::run(NodeIndex node, bool exhaustive) {
  const NodeInfo& state = cluster_[node].state;
  const auto goOn = [&] { return exhaustive || fit_.fits(); };
  fit_ = shapes_.of(node);
  if (goOn()) filterResources(*pod_.requirements, state, fit_);
  if (goOn()) filterPodCount(state, fit_);
  if (goOn()) filterWholeNode(*pod_.requirements, state, fit_);
  if (goOn()) filterHostPorts(*pod_.requirements, state, fit_);
  if (goOn()) spread_.check(node, fit_);
  if (goOn()) affinity_.check(node, fit_);
  if (goOn()) antiAffinity_.check(node, fit_);
  if (goOn()) volumes_.check(state, fit_);
  if (goOn()) volumeUse_->check(node, fit_);
}

const FilterResult& FilterState::on(NodeIndex node) {
  run(node, true);
  return fit_;
}

bool FilterState::admits(NodeIndex node) {
  if (cluster_.summaries()[node].isGone) return false;
  run(node, false);
  return fit_.fits();
}

void FilterState::notePlaced(const PodInfo& twin) {
  spread_.notePlaced(twin);
  affinity_.notePlaced(twin);
  antiAffinity_.notePlaced(twin, cluster_);
}

void FilterState::turnTo(const PodTraits& twin) {
  Strings unchecked;
  volumes_ = VolumeBindingFilter(twin, cluster_.facts(), unchecked);
  volumeUse_.emplace(twin, cluster_);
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
