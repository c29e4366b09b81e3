#pragma once

#include "lint/render/helmfile/state.h"

namespace podberth {

struct HelmfileCharts {
  std::vector<Input> inputs;  // each with a HelmRenderer, which has yet to list its files
  Strings switchedOff;        // the charts and values files of the releases that are not installed
};

// Adds the releases, and an input with no chart for a gap that is none of theirs.
void addReleases(HelmfileState state, const Boundary& boundary, HelmfileCharts& into);

}  // namespace podberth
