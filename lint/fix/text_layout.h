#pragma once

#include <string>
#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// How a document is laid out, so that what is added to it looks as if its author had written it.
struct TextLayout {
  std::string lineEnd = "\n";
  bool json = false;
  bool spaced = true;          // JSON: a space after colons and commas
  std::string jsonIndent;      // empty if it is all on one line
  std::size_t indent = 2;      // of a map under its key
  std::size_t listIndent = 0;  // of a dash under its key
  std::size_t afterDash = 2;   // from a dash to its item
  bool singleQuotes = false;

  static TextLayout of(std::string_view text, const Value& root);

  std::string scalar(const Value& value, Value::Style like = Value::Style::Plain) const;
  // On one line, with its key if `keyed`.
  std::string flow(const Value& value, bool keyed) const;
  // For a multi-line flow collection whose items start with `margin`.
  std::string flowItem(const Value& value, bool keyed, std::string_view margin) const;
  // Each of these starts with a line end, and ends without one.
  std::string blockMember(const Value& value, std::size_t column) const;
  std::string blockItem(const Value& value, std::size_t column) const;
  // The children of a collection whose key is at `column`.
  std::string blockChildren(const Value& value, std::size_t column) const;
};

// As lineStart and lineEnd, for many questions about a text whose lines may be very long.
class LineIndex {
 public:
  explicit LineIndex(std::string_view text);

  std::size_t startOf(std::size_t at) const;
  std::size_t endOf(std::size_t at) const;

 private:
  std::vector<std::size_t> starts_{0};
  std::vector<std::size_t> ends_;
};

std::size_t lineStart(std::string_view text, std::size_t at);
// Before the line's CR or LF.
std::size_t lineEnd(std::string_view text, std::size_t at);
std::size_t columnOf(std::string_view text, std::size_t at);
// The next thing that is not white space or a comment.
std::size_t nextToken(std::string_view text, std::size_t at);
// The dash of a block list's item.
std::size_t dashOf(std::string_view text, const Value& list, std::size_t index);
// Null if all of its members came from a merge key.
const Value* firstOwnMember(const Value& map);

}  // namespace podberth
