#pragma once

#include <string_view>
#include <vector>

#include "rules/document/value.h"

namespace podberth {

// Each comment of a YAML document, from its `#` to the end of its line. A `#` inside a scalar of `root` is not one.
std::vector<Span> commentsIn(std::string_view text, const Value& root);

}  // namespace podberth
