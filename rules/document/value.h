#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace podberth {

// Byte offsets into the text of one document; `end` is exclusive.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// One value of a YAML or JSON document, as the API server would receive it, and where it was written.
struct Value {
  enum class Kind : std::uint8_t { Null, Bool, Number, String, List, Map };
  enum class Style : std::uint8_t { Plain, SingleQuoted, DoubleQuoted, BlockScalar, Block, Flow };

  Kind kind = Kind::Null;
  Style style = Style::Plain;
  bool shared : 1 = false;         // an anchor or a merge key uses its text in several places
  bool repeated : 1 = false;       // it replaced another value of the same key
  bool isUnknown : 1 = false;      // a null in place of what only Terraform can work out
  bool merged = false;             // it came in through `<<`, so its key is written elsewhere
  std::uint32_t skippedBytes = 0;  // the JSON size of children that the reader was told to leave out
  Span span;
  Span keySpan;
  std::string key;   // set on the members of a map
  std::string text;  // numbers and booleans in their JSON spelling
  std::vector<Value> children;

  // Implicit, so that a tree can be written as a literal.
  Value() = default;
  Value(std::string value) : kind(Kind::String), text(std::move(value)) {}
  Value(std::string_view value) : kind(Kind::String), text(value) {}
  Value(const char* value) : kind(Kind::String), text(value) {}
  template <std::same_as<bool> Bool>
  Value(Bool value) : kind(Kind::Bool), text(value ? "true" : "false") {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Value(Integer value) : kind(Kind::Number), text(std::to_string(value)) {}
  template <class Item>
  Value(const std::optional<Item>& value) : Value(value ? Value(*value) : Value()) {}

  static Value unknown();
  static Value number(double value);
  static Value map(std::initializer_list<std::pair<std::string_view, Value>> members = {});
  static Value list(std::initializer_list<Value> items = {});
  template <class Range>
  static Value listOf(const Range& values) {
    Value made = list();
    for (const auto& value : values) made.children.emplace_back(value);
    return made;
  }

  bool isNull() const { return kind == Kind::Null; }
  bool isString() const { return kind == Kind::String; }
  bool isList() const { return kind == Kind::List; }
  bool isMap() const { return kind == Kind::Map; }
  bool isCollection() const { return isList() || isMap(); }
  bool isTrue() const { return kind == Kind::Bool && text == "true"; }
  // Null, or a collection with nothing in it.
  bool isEmpty() const { return isNull() || (isCollection() && children.empty()); }
  // A whole number, quoted or not.
  std::optional<std::int64_t> integer() const;

  // Reading never fails: whatever is absent, or of another kind, is null or empty.
  const Value& operator[](std::string_view name) const;
  const Value& first() const;
  const Value* find(std::string_view name) const;
  Value* find(std::string_view name);
  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::span<const Value> items() const { return isList() ? std::span(children) : std::span<const Value>(); }
  std::span<const Value> members() const { return isMap() ? std::span(children) : std::span<const Value>(); }
  std::vector<std::string> strings() const;

  Value& set(std::string_view name, Value value);
  Value& append(Value value);
  // Keeps the last member of each key, as kubectl does. For parsers, which add members without set().
  void dropRepeatedKeys();

  static const Value& null();
};

// Gives every value in the tree this span: for a tree parsed from other text than its findings point into.
void moveTo(Value& value, Span span);

bool holdsUnknown(const Value& value);
// Whether isPlaceholder holds for any key or text in it.
bool holdsPlaceholder(const Value& value);
// Maps are merged key by key, and all else is replaced, as Helm does with values.
void mergeInto(Value& base, const Value& over);

// Equal as data: position, style and the order of keys aside.
bool sameValue(const Value& left, const Value& right);
// "a string", "a list": for messages, which must not quote a value that may be secret.
std::string_view kindName(const Value& value);

}  // namespace podberth
