#include "rules/document/value.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include "rules/document/text.h"

namespace podberth {

Value Value::unknown() {
  Value made;
  made.isUnknown = true;
  return made;
}

Value Value::number(double value) {
  // Go's JSON encoder, which stands between a manifest and the API server, uses exponents only outside this range.
  const bool plain = value == 0 || (std::abs(value) >= 1e-6 && std::abs(value) < 1e21);
  std::array<char, 64> digits{};
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const auto result = std::to_chars(digits.begin(), digits.end(), value == 0 ? 0.0 : value, format);
  Value made(std::string(digits.data(), result.ptr));
  made.kind = Kind::Number;
  return made;
}

Value Value::map(std::initializer_list<std::pair<std::string_view, Value>> members) {
  Value made;
  made.kind = Kind::Map;
  made.children.reserve(members.size());
  for (const auto& [name, value] : members) made.children.emplace_back(value).key = name;
  return made;
}

Value Value::list(std::initializer_list<Value> items) {
  Value made;
  made.kind = Kind::List;
  for (const Value& item : items) made.append(item);
  return made;
}

const Value& Value::null() {
  static const Value kNull;
  return kNull;
}

std::optional<std::int64_t> Value::integer() const { return parseInteger(text); }

const Value& Value::operator[](std::string_view name) const {
  const Value* member = find(name);
  return member != nullptr ? *member : null();
}

const Value& Value::first() const { return items().empty() ? null() : children.front(); }

const Value* Value::find(std::string_view name) const {
  for (const Value& member : members()) {
    // Most keys of one length differ in their first letter, which saves a call.
    if (member.key.size() == name.size() && (name.empty() || member.key[0] == name[0]) && member.key == name)
      return &member;
  }
  return nullptr;
}

Value* Value::find(std::string_view name) { return const_cast<Value*>(std::as_const(*this).find(name)); }

std::vector<std::string> Value::strings() const {
  std::vector<std::string> texts;
  texts.reserve(items().size());
  for (const Value& item : items()) texts.push_back(item.text);
  return texts;
}

Value& Value::set(std::string_view name, Value value) {
  value.key = name;
  if (Value* member = find(name)) return *member = std::move(value);
  return children.emplace_back(std::move(value));
}

Value& Value::append(Value value) {
  value.key.clear();
  return children.emplace_back(std::move(value));
}

void Value::dropRepeatedKeys() {
  constexpr std::size_t kFewKeys = 24;
  if (children.size() <= kFewKeys) {
    const auto isRepeat = [this](const Value& member) { return find(member.key) != &member; };
    if (std::ranges::none_of(children, isRepeat)) return;
  }
  std::unordered_map<std::string, std::size_t> seen;
  std::vector<Value> kept;
  for (std::size_t i = children.size(); i-- > 0;) {
    const auto [winner, isLast] = seen.try_emplace(children[i].key, kept.size());
    if (isLast) {
      kept.push_back(std::move(children[i]));
    } else if (Value& last = kept[winner->second];
               !last.merged && !children[i].merged && !sameValue(last, children[i])) {
      last.repeated = true;
    }
  }
  std::ranges::reverse(kept);
  children = std::move(kept);
}

bool holdsUnknown(const Value& value) { return value.isUnknown || std::ranges::any_of(value.children, holdsUnknown); }

bool holdsPlaceholder(const Value& value) {
  return isPlaceholder(value.text) || isPlaceholder(value.key) || std::ranges::any_of(value.children, holdsPlaceholder);
}

void mergeInto(Value& base, const Value& over) {
  for (const Value& member : over.members()) {
    Value* known = base.find(member.key);
    if (known != nullptr && known->isMap() && member.isMap()) {
      mergeInto(*known, member);
    } else {
      base.set(member.key, member);
    }
  }
}

void moveTo(Value& value, Span span) {
  value.span = span;
  value.keySpan = {};
  for (Value& child : value.children) moveTo(child, span);
}

bool sameValue(const Value& left, const Value& right) {
  if (left.kind != right.kind || left.text != right.text || left.children.size() != right.children.size()) return false;
  for (std::size_t i = 0; i < left.children.size(); ++i) {
    const Value& child = left.children[i];
    const bool inOrder = left.isList() || right.children[i].key == child.key;
    const Value* other = inOrder ? &right.children[i] : right.find(child.key);
    if (other == nullptr || !sameValue(child, *other)) return false;
  }
  return true;
}

std::string_view kindName(const Value& value) {
  switch (value.kind) {
    case Value::Kind::Null: return "empty";
    case Value::Kind::Bool: return "a boolean";
    case Value::Kind::Number: return "a number";
    case Value::Kind::String: return "a string";
    case Value::Kind::List: return "a list";
    case Value::Kind::Map: break;
  }
  return "a map";
}

}  // namespace podberth
