#pragma once

#include <functional>
#include <optional>

#include "rules/document/source.h"

// YAML that is held in a string of another document.
namespace podberth {

// Turns each wanted string that holds a map or a list into that collection. Such a value keeps its text, and the spans
// of its children are within that text.
void openEmbeddedYaml(Value& root, const std::function<bool(const Value&)>& isWanted);
inline bool wasEmbedded(const Value& value) { return value.isCollection() && !value.text.empty(); }

// Where `inner`, which was read from `text`, lies in the file. Empty unless `text` is written there line for line,
// after the line of `opening`.
std::optional<Location> locateEmbedded(const Location& opening, std::string_view text, const Value& inner);

}  // namespace podberth
