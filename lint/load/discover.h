#pragma once

#include "lint/discovery/discovery.h"
#include "lint/source/setup.h"

namespace podberth {

// Turns the paths of the command line into inputs, and reads none. Those under `others` belong to other environments.
// With --cluster it also asks the cluster, and throws InputError if that cannot be reached.
Discovery discover(const Setup& setup, const Strings& others = {});
}  // namespace podberth
