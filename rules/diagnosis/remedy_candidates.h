#pragma once

#include <optional>

#include "rules/diagnosis/steps.h"

namespace podberth {

// A step against one reason that changes the pod, and one that leaves it as it is. Either may be lacking.
struct RemedyCandidates {
  std::optional<Step> byPod;
  std::optional<Step> byCluster;
};

// `taken` are the steps so far, and `original` is the pod before them.
RemedyCandidates remedyCandidates(const Reason& reason, const Attempt& attempt, const std::vector<Step>& taken,
                                  const PodInfo& original, const Policy& policy);

}  // namespace podberth
