#pragma once

#include "lint/render/helmfile/go_template.h"
#include "lint/source/input.h"

namespace podberth {

struct HelmfileTemplate {
  std::string file;  // that it is from, for messages
  PureTemplate pure;
  Value context;  // what `.` is

  // One of these is set once it has been run.
  std::string output;
  std::optional<Gap> gap;
};

// Runs them through the user's helmfile, all at once, and caches each.
//
// helmfile never sees the repository's own state files, since it has no switch against their hooks or their helmBinary.
// It gets one of ours, in a folder of its own, with no network and none of our environment variables.
void runTemplates(std::span<HelmfileTemplate> templates);

}  // namespace podberth
