#pragma once

#include <string>
#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// Always valid JSON: bytes that are not UTF-8 become U+FFFD.
void appendJsonString(std::string& out, std::string_view text);
std::string inQuotes(std::string_view text);
std::string toJson(const Value& value);
// One value a line. `margin` starts every line but the first.
std::string toPrettyJson(const Value& value, std::string_view margin = "", std::string_view indent = "  ");
// The size of toJson(value) before escaping, including what the parser skipped.
std::size_t jsonSize(const Value& value);

// A whole block-style document. Collections whose style is Flow stay on one line.
std::string toYaml(const Value& value);

}  // namespace podberth
