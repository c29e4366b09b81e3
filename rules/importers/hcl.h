#pragma once

#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// Whether the first thing in the text is `name =`.
bool looksLikeTfvars(std::string_view text);

// Reads a tfvars file: literals, lists and maps. Anything that needs evaluating is kept as an opaque expression, so
// that it matters only if somebody reads it. Throws SyntaxError.
Value parseTfvars(std::string_view text);
bool isExpression(const Value& value);

}  // namespace podberth
