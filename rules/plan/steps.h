#pragma once

#include <optional>
#include <string>
#include <variant>

#include "rules/plan/node_templates.h"
#include "rules/schedule/fit.h"

namespace podberth {

// One change that a person can make, to a pod or to the cluster. From the least intrusive to the most.
namespace step {

struct AwaitExit {
  const Tenant* pod;
};
struct Uncordon {};
struct Heal {
  Taint taint;  // that passes once the node is well
};
struct AddNode {
  const Supply* supply;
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
  const Tenant* pod;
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
  Attempt(const Tenant& original, Cluster& in, NodeIndex on);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() = default;

  void take(const Step& step);

  Cluster& cluster;
  NodeIndex node;
  Pod spec;
  Demand demand;
  PodTraits pod;  // of those two

 private:
  Cluster::WhatIf undo_;
};

// "uncordon node-1".
std::string describe(const Step& step, std::string_view node);

}  // namespace podberth
