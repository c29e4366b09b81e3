#pragma once

#include "lint/load/loaded_objects.h"
#include "rules/model/reader/partial_pods.h"

namespace podberth {

// A part of a document that may describe pods, although it is no workload.
struct SettingsPlace {
  std::size_t document = 0;
  std::optional<Path> configMap;  // without one, the whole document
};

// Adds an input for each chart, file or ConfigMap that describes partial pods, with one manifest for each pod.
// `discovery` has the charts that gave nothing, and those that were left unloaded.

void addPartialInputs(const std::vector<SettingsPlace>& places, const Discovery& discovery, const Setup& setup,
                      LoadedObjects& loaded);
// Whether addPartialInputs made it.
bool holdsPartialPods(const Input& input);

}  // namespace podberth
