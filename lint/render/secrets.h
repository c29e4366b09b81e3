#pragma once

#include <optional>
#include "rules/document/value.h"

namespace podberth {

// It counts as a placeholder, so whatever is placed by one is left unjudged.
inline constexpr std::string_view kHiddenValue = "__SECRET__";

// The text of one key of a ConfigMap or a Secret, if it has that key.
std::optional<std::string> entryText(const Value& object, std::string_view key);
// Helm values from a Secret, with their shape and their switches but nothing else. Null if they cannot be read.
Value hiddenValues(std::string_view text);
// Rendered text with the values of its Secrets hidden. Empty if some document might be one, and cannot be read.
std::optional<std::string> withoutSecrets(const std::string& rendered);

}  // namespace podberth
