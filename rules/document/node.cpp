#include "rules/document/node.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "rules/document/text.h"

namespace podberth {

Node Node::number(double value) {
  // Go's JSON encoder, which stands between a manifest and the API server, uses exponents only outside this range.
  const bool plain = value == 0 || (std::abs(value) >= 1e-6 && std::abs(value) < 1e21);
  std::array<char, 64> digits{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const auto result = std::to_chars(digits.begin(), digits.end(), value == 0 ? 0.0 : value, format);
  Node made(std::string(digits.data(), result.ptr));
  made.kind = Kind::Number;
  return made;
}

Node Node::map(std::initializer_list<std::pair<std::string_view, Node>> members) {
  Node made;
  made.kind = Kind::Map;
  made.children.reserve(members.size());
  for (const auto& [name, value] : members) made.children.emplace_back(value).key = name;
  return made;
}

Node Node::list(std::initializer_list<Node> items) {
  Node made;
  made.kind = Kind::List;
  for (const Node& item : items) made.append(item);
  return made;
}

const Node& Node::null() {
  static const Node kNull;
  return kNull;
}

std::optional<std::int64_t> Node::integer() const { return parseInteger(text); }

const Node& Node::operator[](std::string_view name) const {
  const Node* member = find(name);
  return member != nullptr ? *member : null();
}

const Node& Node::first() const { return items().empty() ? null() : children.front(); }

const Node* Node::find(std::string_view name) const {
  for (const Node& member : members()) {
    if (member.key == name) return &member;
  }
  return nullptr;
}

Node* Node::find(std::string_view name) { return const_cast<Node*>(std::as_const(*this).find(name)); }

std::vector<std::string> Node::strings() const {
  std::vector<std::string> texts;
  texts.reserve(items().size());
  for (const Node& item : items()) texts.push_back(item.text);
  return texts;
}

Node& Node::set(std::string_view name, Node value) {
  value.key = name;
  if (Node* member = find(name)) return *member = std::move(value);
  return children.emplace_back(std::move(value));
}

Node& Node::append(Node value) {
  value.key.clear();
  return children.emplace_back(std::move(value));
}

void Node::dropRepeatedKeys() {
  constexpr std::size_t kFewKeys = 24;
  if (children.size() <= kFewKeys) {
    const auto repeated = [this](const Node& member) { return find(member.key) != &member; };
    if (std::ranges::none_of(children, repeated)) return;
  }
  std::unordered_set<std::string> seen;
  std::vector<Node> kept;
  for (std::size_t i = children.size(); i-- > 0;) {
    if (seen.insert(children[i].key).second) kept.push_back(std::move(children[i]));
  }
  std::ranges::reverse(kept);
  children = std::move(kept);
}

bool sameValue(const Node& left, const Node& right) {
  if (left.kind != right.kind || left.text != right.text || left.children.size() != right.children.size()) return false;
  for (std::size_t i = 0; i < left.children.size(); ++i) {
    const Node& child = left.children[i];
    const bool inOrder = left.isList() || right.children[i].key == child.key;
    const Node* other = inOrder ? &right.children[i] : right.find(child.key);
    if (other == nullptr || !sameValue(child, *other)) return false;
  }
  return true;
}

std::string_view kindName(const Node& node) {
  switch (node.kind) {
    case Node::Kind::Null: return "empty";
    case Node::Kind::Bool: return "a boolean";
    case Node::Kind::Number: return "a number";
    case Node::Kind::String: return "a string";
    case Node::Kind::List: return "a list";
    case Node::Kind::Map: break;
  }
  return "a map";
}

}  // namespace podberth
