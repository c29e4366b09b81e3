#pragma once

#include <cstdint>

#include "rules/scheduler/snapshot/pod_info.h"

namespace podberth {

enum class Truth : std::uint8_t { No, Unknown, Yes };

inline constexpr std::string_view kUnknownNamespaceLabels = "the labels of Namespaces that are not in the input";

// The pods that one term or constraint of one pod refers to. It borrows from that pod.
class PodSelector {
 public:
  PodSelector(const PodTerm& term, const PodTraits& owner);
  PodSelector(const Spread& spread, const PodTraits& owner);

  // Null if it selects no pod at all.
  const LabelSelector* labels() const { return labels_ ? &*labels_ : nullptr; }
  // Unknown if that depends on the labels of a Namespace that is not in the input.
  Truth selects(const PodTraits& pod, const ClusterFacts& facts) const;
  bool staysInItsNamespace() const;

 private:
  void requireOwn(const Strings& keys, Operator op, const Labels& own);
  Truth reaches(std::string_view inNamespace, const ClusterFacts& facts) const;

  std::optional<LabelSelector> labels_;
  std::string_view home_;
  const PodTerm* term_ = nullptr;
};

}  // namespace podberth
