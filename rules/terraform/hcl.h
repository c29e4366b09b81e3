#pragma once

#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// Whether the first thing in the text is `name =`.
bool looksLikeTfvars(std::string_view text);

// Reads a tfvars file: literals, lists and maps. Anything that needs evaluating is kept as an opaque expression, so
// that it matters only if somebody reads it. Throws SyntaxError.
Value parseTfvars(std::string_view text);
// Reads a .tf file. A block is a member whose style is Block and whose first member, kBlockLabels, lists its labels.
// Keys may repeat. Throws SyntaxError.
Value parseHcl(std::string_view text);
inline constexpr std::string_view kBlockLabels = "(labels)";

// An expression is a null with one of these as its text, and its operands as its children.
namespace hcl {
inline constexpr std::string_view kUnknown = "(expression)";
inline constexpr std::string_view kName = "(name)";
inline constexpr std::string_view kGet = "(get)";        // a value, and a key or index
inline constexpr std::string_view kCall = "(call)";      // a function's name, and its arguments
inline constexpr std::string_view kJoin = "(join)";      // the parts of an interpolated string
inline constexpr std::string_view kObject = "(object)";  // keys and values in turn, where a key is computed
}  // namespace hcl

Value expression(std::string_view operation = hcl::kUnknown, std::vector<Value> operands = {});
bool isExpression(const Value& value);
bool holdsExpression(const Value& value);

}  // namespace podberth
