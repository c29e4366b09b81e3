#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "rules/document/path.h"

// Skips over JSON by its quotes and brackets, without validating it. Splitting a dump of gigabytes and locating its
// findings need positions, which simdjson does not give, at ten times the speed of parseJson.
namespace podberth {

// Where the string, object or array that starts at `at` ends; the end of the text if it never does. Any other value
// is taken to be one character long. It calls `relieve` after every 16 MiB; see Source::relieve.
std::size_t jsonValueEnd(std::string_view text, std::size_t at, const std::function<void()>& relieve = {});

// A partial tree of valid JSON, with positions: the values along `paths`, and their siblings without children.
// Empty if one of their keys is written with an escape.
std::optional<Value> outlineJson(std::string_view text, const std::vector<Path>& paths);

}  // namespace podberth
