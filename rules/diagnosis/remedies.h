#pragma once

#include <vector>

#include "rules/diagnosis/diagnosis.h"

namespace podberth {

// Tries steps on the nodes that came nearest, real or new, and keeps the few smallest that worked.
std::vector<Remedy> remediesFor(const PodInfo& pod, const std::vector<NodeIndex>& nearMisses,
                                const std::vector<ScaleUp>& newNodes, Evaluation& evaluation);

}  // namespace podberth
