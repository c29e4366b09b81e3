#pragma once

#include "lint/input/input.h"
#include "lint/options.h"

namespace podberth {

// Fills in which files a kustomization is built from.
void listParts(Input& input);
// Empty, with a gap noted, if it may not be built. Throws InputError.
std::string renderKustomization(Input& input, const InputOptions& options);
// Passes text through a kustomization that has no resources. Throws InputError.
std::string postRendered(const std::string& text, Value kustomization, const Input& input);

}  // namespace podberth
