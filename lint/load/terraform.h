#pragma once

#include "lint/discovery/finder.h"

namespace podberth {

// Finds Terraform roots, whose Kubernetes and Helm resources are rendered with no tool.
std::unique_ptr<Finder> terraformFinder();

}  // namespace podberth
