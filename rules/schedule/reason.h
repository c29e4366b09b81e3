#pragma once

#include <variant>

#include "rules/schedule/node_state.h"

namespace podberth {

// Borrows a value, and compares as that value does.
template <class Item>
struct Ref {
  const Item* item = nullptr;

  const Item& operator*() const { return *item; }
  const Item* operator->() const { return item; }
  bool operator==(const Ref& other) const { return item == other.item || *item == *other.item; }
};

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
  bool operator==(const TooManyPods&) const = default;
};

struct Shortfall {
  static constexpr std::string_view kFilter = "resources";
  std::string_view resource;
  Quantity wanted;
  Quantity size;
  Quantity used;  // zero if even an empty node is too small
  NodeShape::Size sizeKind;
  bool operator==(const Shortfall&) const = default;
};

}  // namespace refusal

using Reason = std::variant<refusal::NoNodesAllowed, refusal::Cordoned, refusal::Untolerated, refusal::Unselected,
                            refusal::TooManyPods, refusal::Shortfall>;

inline std::string_view filterOf(const Reason& reason) {
  return std::visit([](const auto& one) { return one.kFilter; }, reason);
}

// Null unless the reason is a taint.
inline const Taint* taintOf(const Reason& reason) {
  const auto* untolerated = std::get_if<refusal::Untolerated>(&reason);
  return untolerated != nullptr ? untolerated->taint.item : nullptr;
}

}  // namespace podberth
