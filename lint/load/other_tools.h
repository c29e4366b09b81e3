#pragma once

#include "lint/render/finder.h"

namespace podberth {

// Names the sources that only another tool can render, once for each tool, with how to pipe its output in.
std::unique_ptr<Finder> otherToolsFinder();

}  // namespace podberth
