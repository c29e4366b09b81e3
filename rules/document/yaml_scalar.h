#pragma once

#include <optional>
#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// An unquoted scalar as kubectl reads it: YAML 1.1, without timestamps and base 60. Empty for a string.
// Infinity and NaN come back as numbers with no text, since JSON cannot carry them.
std::optional<Value> resolvePlain(std::string_view text);

// Whether a string can stand unquoted, in block and flow style, for every common YAML reader.
bool isSafePlain(std::string_view text);

}  // namespace podberth
