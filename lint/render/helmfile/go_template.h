#pragma once

#include <functional>
#include <optional>

#include "rules/document/text.h"

// What can be done with a Go template without running it.
namespace podberth {

// It counts as a placeholder, also within a longer text.
inline constexpr std::string_view kUnknownValue = "$UNKNOWN";

// A template that can do nothing but compute.
struct PureTemplate {
  std::string text;
  std::string unknown;  // a function whose missing result may have steered the rest, if there is one
};

// Gives the text of a file that `readFile` names, if it may be read.
using TemplateFileReader = std::function<std::optional<std::string>(const std::string& name)>;

// Each function that is not known to be pure, such as `exec` or `requiredEnv`, gives a placeholder instead.
PureTemplate purified(std::string_view text, const TemplateFileReader& read);
// The paths after `.Values` that it mentions, each as its keys.
std::vector<Strings> valuesNamedIn(std::string_view text);
// Without its actions, and with a placeholder for each value that has one. All else stays at its offset.
std::string withoutActions(std::string_view text);

}  // namespace podberth
