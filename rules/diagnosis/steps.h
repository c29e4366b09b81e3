#pragma once

#include <string>
#include <variant>

#include "rules/autoscaler/node_group.h"
#include "rules/scheduler/framework/filter_result.h"

namespace podberth {

// One change that a person can make, to a pod or to the cluster. From the least intrusive to the most.
namespace step {

struct AwaitExit {
  const PodInfo* pod;
};
struct Uncordon {};
struct Heal {
  Taint taint;  // that passes once the node is well
};
struct AddNode {
  const NodeGroup* nodeGroup;
  const NodeTemplate* node;
  bool inItsZone = true;  // or else a later step says where
};
struct ProvideClaim {
  std::string claim;
  bool exists;
};
struct HonourTaints {
  std::string topologyKey;
};
struct RequestLess {
  std::string resource;
  Quantity amount;
  Quantity overhead;  // its RuntimeClass's part of that
};
struct LowerMinDomains {
  std::string topologyKey;
  std::int64_t to;
};
struct RaiseSkew {
  std::string topologyKey;
  std::int64_t to;
};
struct Tolerate {
  Taint taint;
};
struct Displace {
  const PodInfo* pod;
  std::string from;
  std::string refuge;  // another node that would take it, if any
};
struct Label {
  std::string key;
  std::string value;
};
struct SoftenSpread {
  std::string topologyKey;
};
struct SoftenTerm {
  PodTerm term;
  bool anti;
};
struct DropHostPort {
  HostPort port;
};
struct DropRequirement {
  Requirement requirement;
};

}  // namespace step

using Step =
    std::variant<step::AwaitExit, step::Uncordon, step::Heal, step::AddNode, step::ProvideClaim, step::HonourTaints,
                 step::RequestLess, step::LowerMinDomains, step::RaiseSkew, step::Tolerate, step::Displace, step::Label,
                 step::SoftenSpread, step::SoftenTerm, step::DropHostPort, step::DropRequirement>;

// A pod and a node, while steps are tried on them. The cluster is changed back when it ends.
class Attempt {
 public:
  // `on` is kNoNode if the first step is to add one.
  Attempt(const PodInfo& original, ClusterSnapshot& in, NodeIndex on);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() = default;

  void take(const Step& step);

  ClusterSnapshot& cluster;
  NodeIndex node;
  Pod spec;
  PodRequirements requirements;
  PodTraits pod;  // points to `spec` and `requirements`

 private:
  ClusterSnapshot::WhatIf undo_;
};

// "uncordon node-1".
std::string describe(const Step& step, std::string_view node);

}  // namespace podberth
