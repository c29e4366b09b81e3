#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace podberth {

using Strings = std::vector<std::string>;
using StringViews = std::vector<std::string_view>;  // borrows its text

template <class Range, class Item>
bool contains(const Range& range, const Item& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Item>
void addUnique(std::vector<Item>& values, Item value) {
  if (!contains(values, value)) values.push_back(std::move(value));
}

template <class Range>
std::string join(const Range& parts, std::string_view separator = ", ") {
  std::string joined;
  bool first = true;
  for (const auto& part : parts) {
    if (!first) joined += separator;
    joined += part;
    first = false;
  }
  return joined;
}

inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// "a, b, c and 12 more".
std::string joinSome(const Strings& parts, std::size_t most = 8);
// "1 pool", "2 pools".
std::string counted(std::size_t count, std::string_view noun);
StringViews split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::optional<std::int64_t> parseInteger(std::string_view text);

// Whether `written` looks like a typo of `meant`. False for equal words.
bool isNearMiss(std::string_view written, std::string_view meant);
std::optional<std::string_view> nearest(std::string_view written, const StringViews& candidates);
// "did you mean X?", or else the choices.
std::string suggestion(std::string_view written, const StringViews& candidates);

// The length of the valid UTF-8 sequence that starts `text`, or 0.
std::size_t utf8Length(std::string_view text);
// The number of line feeds.
std::size_t countLines(std::string_view text);
std::size_t codePoints(std::string_view text);
// At most `bytes` long, cut between characters.
std::string_view prefix(std::string_view text, std::size_t bytes);
// Escapes control characters and invalid bytes, so that users' text cannot control a terminal or forge a line.
std::string printable(std::string_view text);
// The same, but tabs and line ends stay.
std::string printableLines(std::string_view text);
// These two take one valid character. Those that change the direction of text count as controls.
bool isControl(std::string_view character);
char32_t codePointOf(std::string_view character);

// Whether a value still holds `{{ x }}`, `${X}`, `$(X)`, `$X`, `#{X}#` or `__X__` for another tool to fill in, or is
// encrypted by sops.
bool isPlaceholder(std::string_view text);

}  // namespace podberth
