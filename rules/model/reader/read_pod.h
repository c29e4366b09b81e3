#pragma once

#include "rules/model/pod.h"
#include "rules/model/reader/pod_layers.h"

namespace podberth {

// The pod as written, with no defaults applied. What is malformed is read leniently; invalid-placement reports it.
Pod readPod(const PodLayers& layers);
// The part of it that reads containers and their resources.
void readContainers(const PodLayers& layers, Pod& pod);

}  // namespace podberth
