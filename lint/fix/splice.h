#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rules/document/value.h"

namespace podberth {

// Replaces the bytes from `begin` up to `end`.
struct Splice {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

// The splices are in order, and do not overlap.
std::string applySplices(std::string_view text, std::span<const Splice> splices);

// The splices that turn the text of one document, which parses as `original`, into one that parses as `edited`, and
// touch nothing else. Empty if its layout is one that cannot be edited so: the result is parsed again to make sure.
std::optional<std::vector<Splice>> spliceInto(std::string_view text, const Value& original, const Value& edited);

}  // namespace podberth
