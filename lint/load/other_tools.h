#pragma once

#include "lint/discovery/finder.h"

namespace podberth {

// Names the sources that only another tool can render, with how to pipe its output in.
std::unique_ptr<Finder> otherToolsFinder();
// Once all is loaded: drops those that were rendered after all, and makes one of the rest for each tool.
void groupOtherTools(Discovery& discovery, const Setup& setup);

}  // namespace podberth
