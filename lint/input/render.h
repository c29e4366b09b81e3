#pragma once

#include "lint/input/input.h"
#include "lint/options.h"

namespace podberth {

// Reads a file, or renders a folder with the user's own helm or kustomize. Throws InputError.
SourcePtr load(const Input& input, const InputOptions& options);

}  // namespace podberth
