#pragma once

#include "lint/load/discover.h"
#include "lint/source/setup.h"

namespace podberth {

// Reads or renders each input, and adds whatever the HelmReleases and the like in it install, to any depth. An input
// that is reached that way is not also judged as it lies.
void loadAll(Discovery& discovery, const Setup& setup);

}  // namespace podberth
