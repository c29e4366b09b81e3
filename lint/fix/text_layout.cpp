#include "lint/fix/text_layout.h"

#include "rules/document/parser/parse.h"
#include "rules/document/text.h"
#include "rules/document/write.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

// The first example of each habit decides it.
struct Habits {
  std::string_view text;
  TextLayout& layout;
  bool sawMap = false;
  bool sawList = false;
  bool sawQuotes = false;

  void observe(const Value& value, bool keyed) {
    if (value.shared) return;
    const bool quoted = value.style == Value::Style::SingleQuoted || value.style == Value::Style::DoubleQuoted;
    if (quoted && !std::exchange(sawQuotes, true)) layout.singleQuotes = value.style == Value::Style::SingleQuoted;
    if (keyed && value.style == Value::Style::Block) observeNesting(value, columnOf(text, value.keySpan.begin));
    for (const Value& child : value.children) observe(child, value.isMap());
  }

  void observeNesting(const Value& value, std::size_t keyColumn) {
    if (const Value* member = firstOwnMember(value); member != nullptr && !sawMap) {
      const std::size_t column = columnOf(text, member->keySpan.begin);
      sawMap = column > keyColumn;
      if (sawMap) layout.indent = column - keyColumn;
    } else if (value.isList() && !std::exchange(sawList, true)) {
      const std::size_t dash = dashOf(text, value, 0);
      layout.listIndent = std::max(columnOf(text, dash), keyColumn) - keyColumn;
      const std::size_t item = value.first().span.begin;
      if (item > dash + 1 && item < lineEnd(text, dash)) layout.afterDash = item - dash;
    }
  }
};

}  // namespace

LineIndex::LineIndex(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n') starts_.push_back(at + 1);
    if (text[at] == '\n' || text[at] == '\r') ends_.push_back(at);
  }
  ends_.push_back(text.size());
}

std::size_t LineIndex::startOf(std::size_t at) const { return *std::prev(std::ranges::upper_bound(starts_, at)); }
std::size_t LineIndex::endOf(std::size_t at) const {
  return *std::ranges::lower_bound(ends_, std::min(at, ends_.back()));
}

std::size_t lineStart(std::string_view text, std::size_t at) { return text.substr(0, at).rfind('\n') + 1; }
std::size_t lineEnd(std::string_view text, std::size_t at) {
  return std::min(text.find_first_of("\r\n", at), text.size());
}

std::size_t columnOf(std::string_view text, std::size_t at) {
  const std::size_t start = lineStart(text, at);
  return at - start - (start == 0 && at >= 3 && text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::size_t nextToken(std::string_view text, std::size_t at) {
  while (true) {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    if (at == text.size() || text[at] != '#') return at;
    at = lineEnd(text, at);
  }
}

std::size_t dashOf(std::string_view text, const Value& list, std::size_t index) {
  std::size_t at = nextToken(text, index == 0 ? list.span.begin : list.children[index - 1].span.end);
  // An anchor or a tag can come before the first.
  while (at < text.size() && text[at] != '-')
    at = nextToken(text, std::min(text.find_first_of(" \t\r\n", at), text.size()));
  return at;
}

const Value* firstOwnMember(const Value& map) {
  const auto own = std::ranges::find(map.members(), false, &Value::merged);
  return own != map.members().end() ? &*own : nullptr;
}

TextLayout TextLayout::of(std::string_view text, const Value& root) {
  TextLayout layout;
  if (text.substr(podberth::lineEnd(text, 0)).starts_with("\r\n")) layout.lineEnd = "\r\n";
  layout.json = looksLikeJson(text) && !root.children.empty();
  if (!layout.json) {
    Habits{text, layout}.observe(root, false);
    return layout;
  }
  const Value& object = root.isList() ? root.first() : root;
  const Value* member = firstOwnMember(object);
  if (member == nullptr) return layout;
  layout.spaced = !text.substr(member->keySpan.end).starts_with(':') || member->span.begin > member->keySpan.end + 1;
  if (lineStart(text, member->keySpan.begin) > object.span.begin) {
    const std::size_t step = std::max<std::size_t>(columnOf(text, member->keySpan.begin), 1);
    const std::size_t outer = columnOf(text, object.span.end - 1);
    layout.jsonIndent =
        std::string(step > outer ? step - outer : step, text[member->keySpan.begin - 1] == '\t' ? '\t' : ' ');
  }
  return layout;
}

std::string TextLayout::scalar(const Value& value, Value::Style like) const {
  if (!value.isString()) return toJson(value);
  const bool wasQuoted = like == Value::Style::SingleQuoted || like == Value::Style::DoubleQuoted;
  if (!json && !wasQuoted && isSafePlain(value.text)) return value.text;
  const bool single = !json && (wasQuoted ? like == Value::Style::SingleQuoted : singleQuotes);
  return single && printable(value.text) == value.text ? "'" + join(split(value.text, '\''), "''") + "'"
                                                       : inQuotes(value.text);
}

std::string TextLayout::flow(const Value& value, bool keyed) const {
  const std::string key = keyed ? scalar(value.key) + (spaced ? ": " : ":") : "";
  if (!value.isCollection()) return key + scalar(value);
  Strings children;
  for (const Value& child : value.children) children.push_back(flow(child, value.isMap()));
  return key + (value.isMap() ? "{" : "[") + join(children, spaced ? ", " : ",") + (value.isMap() ? "}" : "]");
}

std::string TextLayout::flowItem(const Value& value, bool keyed, std::string_view margin) const {
  if (jsonIndent.empty()) return flow(value, keyed);
  return (keyed ? inQuotes(value.key) + ": " : "") +
         join(split(toPrettyJson(value, margin, jsonIndent), '\n'), lineEnd);
}

std::string TextLayout::blockMember(const Value& value, std::size_t column) const {
  const std::string opening = lineEnd + std::string(column, ' ');
  if (value.children.empty()) return opening + flow(value, true);
  return opening + scalar(value.key) + ":" + blockChildren(value, column);
}

std::string TextLayout::blockItem(const Value& value, std::size_t column) const {
  const std::string opening = lineEnd + std::string(column, ' ') + "-" + std::string(afterDash - 1, ' ');
  if (value.children.empty() || value.isList()) return opening + flow(value, false);
  std::string members;
  for (const Value& member : value.children) members += blockMember(member, column + afterDash);
  return members.replace(0, opening.size(), opening);
}

std::string TextLayout::blockChildren(const Value& value, std::size_t column) const {
  std::string lines;
  for (const Value& child : value.children)
    lines += value.isMap() ? blockMember(child, column + indent) : blockItem(child, column + listIndent);
  return lines;
}

}  // namespace podberth
