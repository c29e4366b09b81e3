#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "rules/document/path.h"

// Finds the way through JSON without reading it, for the sake of very large dumps.
namespace podberth {

// Where the string, object or array that starts at `at` ends; the end of the text if it never does. Any other value
// is taken to be one character long.
// On a long way it calls `relieve` now and then.
std::size_t jsonValueEnd(std::string_view text, std::size_t at, const std::function<void()>& relieve = {});

// Of valid JSON, only the values on the way to these paths and their siblings, with their positions. What lies below
// those is left out. Empty if a key on the way is written with an escape.
std::optional<Value> outlineJson(std::string_view text, const std::vector<Path>& paths);

}  // namespace podberth
