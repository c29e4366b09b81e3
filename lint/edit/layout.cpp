#include "lint/edit/layout.h"

#include "rules/document/parse.h"
#include "rules/document/text.h"
#include "rules/document/write.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

// The first example of each habit decides it.
struct Habits {
  std::string_view text;
  Layout& layout;
  bool sawMap = false;
  bool sawList = false;
  bool sawQuotes = false;

  void observe(const Node& node, bool keyed) {
    if (node.shared) return;
    const bool quoted = node.style == Node::Style::SingleQuoted || node.style == Node::Style::DoubleQuoted;
    if (quoted && !std::exchange(sawQuotes, true)) layout.singleQuotes = node.style == Node::Style::SingleQuoted;
    if (keyed && node.style == Node::Style::Block) observeNesting(node, columnOf(text, node.keySpan.begin));
    for (const Node& child : node.children) observe(child, node.isMap());
  }

  void observeNesting(const Node& node, std::size_t keyColumn) {
    if (const Node* member = firstOwnMember(node); member != nullptr && !sawMap) {
      const std::size_t column = columnOf(text, member->keySpan.begin);
      sawMap = column > keyColumn;
      if (sawMap) layout.indent = column - keyColumn;
    } else if (node.isList() && !std::exchange(sawList, true)) {
      const std::size_t dash = dashOf(text, node, 0);
      layout.listIndent = std::max(columnOf(text, dash), keyColumn) - keyColumn;
      const std::size_t item = node.first().span.begin;
      if (item > dash + 1 && item < lineEnd(text, dash)) layout.afterDash = item - dash;
    }
  }
};

}  // namespace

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

std::size_t dashOf(std::string_view text, const Node& list, std::size_t index) {
  std::size_t at = nextToken(text, index == 0 ? list.span.begin : list.children[index - 1].span.end);
  // An anchor or a tag can come before the first.
  while (at < text.size() && text[at] != '-')
    at = nextToken(text, std::min(text.find_first_of(" \t\r\n", at), text.size()));
  return at;
}

const Node* firstOwnMember(const Node& map) {
  const auto own = std::ranges::find(map.members(), false, &Node::merged);
  return own != map.members().end() ? &*own : nullptr;
}

Layout Layout::of(std::string_view text, const Node& root) {
  Layout layout;
  if (text.substr(podberth::lineEnd(text, 0)).starts_with("\r\n")) layout.lineEnd = "\r\n";
  layout.json = looksLikeJson(text) && !root.children.empty();
  if (!layout.json) {
    Habits{text, layout}.observe(root, false);
    return layout;
  }
  const Node& object = root.isList() ? root.first() : root;
  const Node* member = firstOwnMember(object);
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

std::string Layout::scalar(const Node& node, Node::Style like) const {
  if (!node.isString()) return toJson(node);
  const bool wasQuoted = like == Node::Style::SingleQuoted || like == Node::Style::DoubleQuoted;
  if (!json && !wasQuoted && isSafePlain(node.text)) return node.text;
  const bool single = !json && (wasQuoted ? like == Node::Style::SingleQuoted : singleQuotes);
  return single && printable(node.text) == node.text ? "'" + join(split(node.text, '\''), "''") + "'"
                                                     : inQuotes(node.text);
}

std::string Layout::flow(const Node& node, bool keyed) const {
  const std::string key = keyed ? scalar(node.key) + (spaced ? ": " : ":") : "";
  if (!node.isCollection()) return key + scalar(node);
  Strings children;
  for (const Node& child : node.children) children.push_back(flow(child, node.isMap()));
  return key + (node.isMap() ? "{" : "[") + join(children, spaced ? ", " : ",") + (node.isMap() ? "}" : "]");
}

std::string Layout::flowItem(const Node& node, bool keyed, std::string_view margin) const {
  if (jsonIndent.empty()) return flow(node, keyed);
  return (keyed ? inQuotes(node.key) + ": " : "") + join(split(toPrettyJson(node, margin, jsonIndent), '\n'), lineEnd);
}

std::string Layout::blockMember(const Node& node, std::size_t column) const {
  const std::string opening = lineEnd + std::string(column, ' ');
  if (node.children.empty()) return opening + flow(node, true);
  return opening + scalar(node.key) + ":" + blockChildren(node, column);
}

std::string Layout::blockItem(const Node& node, std::size_t column) const {
  const std::string opening = lineEnd + std::string(column, ' ') + "-" + std::string(afterDash - 1, ' ');
  if (node.children.empty() || node.isList()) return opening + flow(node, false);
  std::string members;
  for (const Node& member : node.children) members += blockMember(member, column + afterDash);
  return members.replace(0, opening.size(), opening);
}

std::string Layout::blockChildren(const Node& node, std::size_t column) const {
  std::string lines;
  for (const Node& child : node.children)
    lines += node.isMap() ? blockMember(child, column + indent) : blockItem(child, column + listIndent);
  return lines;
}

}  // namespace podberth
