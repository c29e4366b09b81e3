#pragma once

#include <optional>
#include <string>

#include "rules/evaluation/evaluation.h"
#include "rules/model/eviction.h"

namespace podberth {

// One reason for which a pod keeps its node from being removed.
struct DrainBlock {
  enum class Cause : std::uint8_t {
    NotSafeToEvict,
    DoNotDisrupt,
    DisruptionBudget,
    NoController,
    SystemPod,
    LocalStorage
  };

  Cause cause;
  std::string detail;
  Strings volumes;  // for LocalStorage
};

// A budget that never lets one of its pods be evicted, at any size that the workload can have.
std::optional<DrainBlock> budgetBlockOf(const EffectiveWorkload& workload, const Evaluation& evaluation);

// One of its annotations, as written in YAML.
inline std::string hintText(const EffectiveWorkload& workload, std::string_view key) {
  return Annotation{key, *valueOf(workload->evictionHints, key)}.text();
}

}  // namespace podberth
