#pragma once

#include "lint/input/recipe.h"

namespace podberth {

// Fills in ${variables} as Flux does after a build. One whose value is not known stays as it is written.
std::string substituted(const std::string& rendered, const Substitution& substitution);

}  // namespace podberth
