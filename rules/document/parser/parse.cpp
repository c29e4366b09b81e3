#include "rules/document/parser/parse.h"

#include <fmt/format.h>

#include "rules/document/limits.h"
#include "rules/document/text.h"

namespace podberth {

SyntaxError SyntaxError::tooDeep(std::size_t at) {
  return {at, fmt::format("values nest deeper than the limit of {} levels", limits::kDepth), Cause::OverLimit};
}

SyntaxError SyntaxError::tooManyValues(std::size_t at) {
  return {at, fmt::format("the document holds more than the limit of {} values", limits::kValues), Cause::OverLimit};
}

InputError SyntaxError::in(const Chunk& chunk) const {
  const std::string_view text = chunk.text();
  // An error at the very end belongs to the last line that holds anything.
  const auto at = static_cast<std::uint32_t>(std::min(offset, text.find_last_not_of(" \t\r\n") + 1));
  const auto size = static_cast<std::uint32_t>(std::min(text.size(), limits::kDocumentBytes));
  Location location = chunk.locate(Span{at, at + 1}, Span{0, size});
  // With no tree to say what the document is, anything that might be a Secret stays unseen.
  const std::string lower = lowercase(text.substr(0, size));
  const auto holds = [&](std::string_view word) { return mentions(lower, word); };
  const bool secret =
      std::ranges::any_of(StringViews{"secret", "stringdata", "password", "\ndata:", "\"data\""}, holds);
  if (secret || !holds("kind") || cause == Cause::OverLimit) location.excerpt = {};
  return {location, what()};
}

bool looksLikeJson(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t open = text.find_first_not_of(kSpace);
  if (open == std::string_view::npos || (text[open] != '{' && text[open] != '[')) return false;
  const std::size_t next = text.find_first_not_of(kSpace, open + 1);
  if (next == std::string_view::npos) return true;
  return contains(std::string_view(text[open] == '{' ? "\"}" : "\"{[]"), text[next]);
}

Value parseDocument(std::string_view text, const SkipFilter& skip) {
  if (text.size() > limits::kDocumentBytes) {
    const std::size_t mebibytes = limits::kDocumentBytes / limits::kMebibyte;
    throw SyntaxError(0, fmt::format("the document is larger than the limit of {} MiB", mebibytes),
                      SyntaxError::Cause::OverLimit);
  }
  if (!looksLikeJson(text)) return parseYaml(text, skip);
  try {
    return parseJson(text, skip);
  } catch (const SyntaxError& asJson) {
    if (asJson.cause == SyntaxError::Cause::OverLimit) throw;
    try {
      return parseYaml(text, skip);
    } catch (const SyntaxError&) {
      throw asJson;
    }
  }
}

Value parseChunk(const Chunk& chunk) {
  try {
    return parseDocument(chunk.text());
  } catch (const SyntaxError& error) {
    throw error.in(chunk);
  }
}

}  // namespace podberth
