#include "rules/diagnosis/remedy_candidates.h"

namespace podberth {
namespace {

class CandidateFinder {
 public:
  CandidateFinder(const Attempt& attempt, const std::vector<Step>& taken, const PodInfo& original, const Policy& policy)
      : attempt_(attempt),
        node_(attempt.cluster[attempt.node]),
        taken_(taken),
        workload_(*original.workload),
        policy_(policy) {}

  RemedyCandidates operator()(const refusal::NoNodesAllowed& /*reason*/) const { return {}; }
  RemedyCandidates operator()(const refusal::NoFreeVolume& /*reason*/) const { return {}; }
  RemedyCandidates operator()(const refusal::Cordoned& /*reason*/) const { return {.byCluster = step::Uncordon{}}; }

  RemedyCandidates operator()(const refusal::Untolerated& reason) const {
    if (reason.taint->isTransient()) return {.byCluster = step::Heal{*reason.taint}};
    return isKeptForOthers(*reason.taint) ? RemedyCandidates() : RemedyCandidates{step::Tolerate{*reason.taint}};
  }

  RemedyCandidates operator()(const refusal::Unselected& reason) const {
    const Requirement* unmet = reason.unmet;
    // A DaemonSet's pod is for its one node, and an image for its own system and processor.
    if (unmet == nullptr || workload_.isDaemon() || unmet->key == kOsLabel || unmet->key == kArchLabel) return {};
    const bool keepsOffSystemNodes =
        std::ranges::find(policy_.systemNodes, unmet->key, &Requirement::key) != policy_.systemNodes.end();
    if (keepsOffSystemNodes) return {};
    return {step::DropRequirement{*unmet}, labelling(*unmet)};
  }

  RemedyCandidates operator()(const refusal::TooManyPods& /*reason*/) const {
    return {.byCluster = makingRoom(kCpu, Quantity())};
  }

  RemedyCandidates operator()(const refusal::Shortfall& reason) const {
    const Room room = node_.state.room(reason.resource);
    Quantity free = reason.size - room.used;
    constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;
    if (reason.resource != kCpu && free.units() >= kMebibyte) free = Quantity::ofMebibytes(free.units() / kMebibyte);
    RemedyCandidates ways;
    // A pod will hardly run on a tenth of what it asked for.
    const Quantity overhead = amountOf(workload_.declared->overhead, reason.resource);
    if ((free - overhead) * 10 > reason.wanted - overhead)
      ways.byPod = step::RequestLess{std::string(reason.resource), free, overhead};
    if (reason.wanted <= reason.size)
      ways.byCluster = makingRoom(reason.resource, reason.wanted + room.used - reason.size);
    return ways;
  }

  RemedyCandidates operator()(const refusal::NodeTaken& reason) const {
    return {.byCluster = displacing(reason.other)};
  }
  RemedyCandidates operator()(const refusal::PortTaken& reason) const {
    return {step::DropHostPort{*reason.port}, displacing(reason.holder)};
  }
  RemedyCandidates operator()(const refusal::NoSpreadLabel& reason) const {
    return {step::SoftenSpread{reason.spread->topologyKey}};
  }

  RemedyCandidates operator()(const refusal::Skewed& reason) const {
    const Spread& spread = *reason.spread;
    if (reason.domains > 0 && reason.domains < spread.minDomains)
      return {step::LowerMinDomains{spread.topologyKey, reason.domains}};
    if (!spread.honoursTaints && isClosedByTaints(spread.topologyKey, reason.emptiest))
      return {step::HonourTaints{spread.topologyKey}};
    return {step::RaiseSkew{spread.topologyKey, reason.pods - reason.fewest}};
  }

  RemedyCandidates operator()(const refusal::NoCompanion& reason) const {
    return {step::SoftenTerm{*reason.term, false}};
  }

  RemedyCandidates operator()(const refusal::Repelled& reason) const {
    return {reason.byOwnTerm ? std::optional<Step>(step::SoftenTerm{*reason.term, true}) : std::nullopt,
            displacing(reason.other)};
  }

  RemedyCandidates operator()(const refusal::ClaimUnusable& reason) const {
    using Why = refusal::ClaimUnusable::Why;
    if (reason.why == Why::MeantForAnotherNode) return {};
    return {.byCluster = step::ProvideClaim{reason.mount->claimName, reason.why == Why::Unbound}};
  }

  RemedyCandidates operator()(const refusal::VolumeElsewhere& reason) const {
    return {.byCluster = reason.unmet != nullptr ? labelling(*reason.unmet) : std::nullopt};
  }
  RemedyCandidates operator()(const refusal::ClaimInUse& reason) const {
    return {.byCluster = displacing(reason.user)};
  }

  RemedyCandidates operator()(const refusal::TooManyVolumes& reason) const {
    for (const PodInfo* holder : node_.state.holders()) {
      if (isMovable(*holder) &&
          std::ranges::find(holder->mounts, reason.driver, &Mount::driver) != holder->mounts.end())
        return {.byCluster = displacing(holder)};
    }
    return {};
  }

 private:
  static bool isMovable(const PodInfo& pod) { return pod.workload->terminating || !pod.workload->isDaemon(); }

  bool isKeptForOthers(const Taint& taint) const {
    if (taint.key.starts_with("node-role.kubernetes.io/") || taint.key == "CriticalAddonsOnly") return true;
    const auto has = [&](const WorkloadClass* one) { return contains(one->taints, taint); };
    const auto owns = [&](const WorkloadClass& one) { return has(&one); };
    return workload_.workloadClass != nullptr && std::ranges::any_of(policy_.classes, owns) &&
           std::ranges::none_of(policy_.allowedClasses(*workload_.workloadClass), has);
  }

  bool isClosedByTaints(const std::string& key, std::string_view domain) const {
    ClusterSnapshot& cluster = attempt_.cluster;
    const Topology& topology = cluster.topology(key);
    for (NodeIndex node = 0; node < cluster.size(); ++node) {
      if (!Topology::isDomain(topology.domainOf(node)) || topology.nameOf(topology.domainOf(node)) != domain) continue;
      const NodeShape& shape = cluster[node].state.shape();
      const auto closes = [&](const Taint& taint) {
        return taint.repels() && !attempt_.requirements.tolerates(taint, shape.provider);
      };
      if (std::ranges::none_of(shape.taints, closes) && select(attempt_.requirements.alternatives, shape).isMet())
        return false;
    }
    return true;
  }

  // A real Node takes a label of the user's own. A new one may go to any zone, unless its pool names them.
  std::optional<Step> labelling(const Requirement& wanted) const {
    if (wanted.op != Operator::In || wanted.values.empty() || wanted.key == kHostnameLabel ||
        wanted.key == "metadata.name")
      return std::nullopt;
    const auto isSameLabel = [&](const Step& step) {
      return std::holds_alternative<step::Label>(step) && std::get<step::Label>(step).key == wanted.key;
    };
    if (std::ranges::any_of(taken_, isSameLabel)) return std::nullopt;
    const bool free =
        node_.isNew ? !std::get<step::AddNode>(taken_.front()).nodeGroup->namesZones() && wanted.key.ends_with("/zone")
                    : !node_.state.shape().labels.contains(wanted.key) && !mayBeUnlisted(wanted.key, Provider::None) &&
                          wanted.key != policy_.classLabel && !spotLabels().contains(wanted.key);
    return free ? std::optional<Step>(step::Label{wanted.key, wanted.values.front()}) : std::nullopt;
  }

  std::optional<Step> displacing(const PodInfo* pod) const {
    if (!isMovable(*pod)) return std::nullopt;
    if (pod->workload->terminating) return step::AwaitExit{pod};
    return step::Displace{pod, attempt_.cluster[pod->node].name};
  }

  // One that is leaving anyway; or the smallest that frees enough; or else the largest.
  std::optional<Step> makingRoom(std::string_view resource, Quantity lacking) const {
    const auto rank = [&](const PodInfo* pod) {
      const Quantity frees = amountOf(pod->requirements->requests, resource);
      const bool enough = frees >= lacking;
      return std::tuple(!enough, !pod->workload->terminating, enough ? frees : Quantity() - frees, pod->name);
    };
    std::vector<const PodInfo*> movable = node_.state.pods();
    std::erase_if(movable, [](const PodInfo* pod) { return !isMovable(*pod); });
    return movable.empty() ? std::nullopt : displacing(std::ranges::min(movable, {}, rank));
  }

  const Attempt& attempt_;
  const ClusterNode& node_;
  const std::vector<Step>& taken_;
  const Workload& workload_;
  const Policy& policy_;
};

}  // namespace

RemedyCandidates remedyCandidates(const Reason& reason, const Attempt& attempt, const std::vector<Step>& taken,
                                  const PodInfo& original, const Policy& policy) {
  return std::visit(CandidateFinder(attempt, taken, original, policy), reason);
}

}  // namespace podberth
