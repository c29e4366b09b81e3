#pragma once

#include <string_view>
#include <vector>

#include "rules/document/node.h"

namespace podberth {

// Each comment of a YAML document, from its `#` to the end of its line. The tree tells which `#` are in scalars.
std::vector<Span> commentsIn(std::string_view text, const Node& root);

}  // namespace podberth
