#pragma once

#include <variant>

#include "rules/scheduler/snapshot/node_info.h"

namespace podberth {

// What can keep a pod off a node. Each names its filter, and borrows from the pod and the node.
namespace refusal {

struct NoNodesAllowed {
  static constexpr std::string_view kFilter = "pool-size";
  bool operator==(const NoNodesAllowed&) const = default;
};

struct Cordoned {
  static constexpr std::string_view kFilter = "cordon";
  bool operator==(const Cordoned&) const = default;
};

struct Untolerated {
  static constexpr std::string_view kFilter = "taint";
  Ref<Taint> taint;
  bool operator==(const Untolerated&) const = default;
};

struct Unselected {
  static constexpr std::string_view kFilter = "node-affinity";
  const Requirement* unmet;  // null if the affinity has only empty terms
  bool operator==(const Unselected&) const = default;
};

struct TooManyPods {
  static constexpr std::string_view kFilter = "pod-count";
  std::int64_t most;
  bool assumed = false;  // it is the provider's default
  bool operator==(const TooManyPods&) const = default;
};

struct Shortfall {
  static constexpr std::string_view kFilter = "resources";
  std::string_view resource;
  Quantity wanted;
  Quantity size;
  Quantity used;  // zero if even an empty node is too small
  NodeShape::Size sizeKind;
  const NodeInfo* crowded = nullptr;  // the node, if more than DaemonSets are in the way
  bool operator==(const Shortfall&) const = default;
};

// One of the two pods will be sized to fill its node.
struct NodeTaken {
  static constexpr std::string_view kFilter = "resources";
  const PodInfo* other;
  bool operator==(const NodeTaken&) const = default;
};
struct PortTaken {
  static constexpr std::string_view kFilter = "host-ports";
  const HostPort* port;
  const PodInfo* holder;
  bool operator==(const PortTaken&) const = default;
};

struct NoSpreadLabel {
  static constexpr std::string_view kFilter = "topology-spread";
  const Spread* spread;
  bool operator==(const NoSpreadLabel&) const = default;
};

struct Skewed {
  static constexpr std::string_view kFilter = "topology-spread";
  const Spread* spread;
  std::string_view domain;
  std::int64_t pods;          // that would be there, with this one
  std::string_view emptiest;  // unused if there are fewer domains than minDomains
  std::int64_t fewest;
  std::int64_t domains;
  bool operator==(const Skewed&) const = default;
};

struct NoCompanion {
  static constexpr std::string_view kFilter = "pod-affinity";
  const PodTerm* term;
  std::optional<std::string_view> domain;  // empty if the node lacks the label
  bool noneAnywhere;
  bool operator==(const NoCompanion&) const = default;
};

struct Repelled {
  static constexpr std::string_view kFilter = "pod-anti-affinity";
  const PodTerm* term;
  bool byOwnTerm;  // or else by the other pod's
  const PodInfo* other;
  std::string_view domain;
  bool operator==(const Repelled&) const = default;
};

struct ClaimUnusable {
  enum class Why : std::uint8_t { Missing, Unbound, Lost, Deleting, VolumeMissing, MeantForAnotherNode };
  static constexpr std::string_view kFilter = "volume-binding";
  const Mount* mount;
  Why why;
  bool operator==(const ClaimUnusable&) const = default;
};

// A bound volume's node affinity or zone labels, or where its class may make one.
struct VolumeElsewhere {
  static constexpr std::string_view kFilter = "volume-topology";
  const Mount* mount;
  const Requirement* unmet;  // null if no term has any condition
  std::optional<std::string_view> nodeHas;
  bool operator==(const VolumeElsewhere&) const = default;
};

struct NoFreeVolume {
  static constexpr std::string_view kFilter = "volume-binding";
  const Mount* mount;
  bool operator==(const NoFreeVolume&) const = default;
};

struct ClaimInUse {
  static constexpr std::string_view kFilter = "volume-in-use";
  const Mount* mount;
  const PodInfo* user;
  bool operator==(const ClaimInUse&) const = default;
};

struct TooManyVolumes {
  static constexpr std::string_view kFilter = "volume-limit";
  std::string_view driver;
  std::int64_t attached;
  std::int64_t most;
  bool operator==(const TooManyVolumes&) const = default;
};

}  // namespace refusal

using Reason = std::variant<refusal::NoNodesAllowed, refusal::Cordoned, refusal::Untolerated, refusal::Unselected,
                            refusal::TooManyPods, refusal::Shortfall, refusal::NodeTaken, refusal::PortTaken,
                            refusal::NoSpreadLabel, refusal::Skewed, refusal::NoCompanion, refusal::Repelled,
                            refusal::ClaimUnusable, refusal::VolumeElsewhere, refusal::NoFreeVolume,
                            refusal::ClaimInUse, refusal::TooManyVolumes>;

inline std::string_view filterOf(const Reason& reason) {
  return std::visit([](const auto& one) { return one.kFilter; }, reason);
}

// Null unless the reason is a taint.
inline const Taint* taintOf(const Reason& reason) {
  const auto* untolerated = std::get_if<refusal::Untolerated>(&reason);
  return untolerated != nullptr ? untolerated->taint.item : nullptr;
}

// Whether it is a cordon, or a taint that Kubernetes or an autoscaler sets only for a while.
inline bool isTransient(const Reason& reason) {
  return std::holds_alternative<refusal::Cordoned>(reason) ||
         (taintOf(reason) != nullptr && taintOf(reason)->isTransient());
}

}  // namespace podberth
