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
struct Node {
  enum class Kind : std::uint8_t { Null, Bool, Number, String, List, Map };
  enum class Style : std::uint8_t { Plain, SingleQuoted, DoubleQuoted, BlockScalar, Block, Flow };

  Kind kind = Kind::Null;
  Style style = Style::Plain;
  bool shared = false;             // its text serves more than one place, through an anchor or a merge key
  bool merged = false;             // it came in through `<<`, so its key is written elsewhere
  std::uint32_t skippedBytes = 0;  // the JSON size of children that the reader was told to leave out
  Span span;
  Span keySpan;
  std::string key;   // set on the members of a map
  std::string text;  // numbers and booleans in their JSON spelling
  std::vector<Node> children;

  // Implicit, so that a tree can be written as a literal.
  Node() = default;
  Node(std::string value) : kind(Kind::String), text(std::move(value)) {}
  Node(std::string_view value) : kind(Kind::String), text(value) {}
  Node(const char* value) : kind(Kind::String), text(value) {}
  template <std::same_as<bool> Bool>
  Node(Bool value) : kind(Kind::Bool), text(value ? "true" : "false") {}
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  Node(Integer value) : kind(Kind::Number), text(std::to_string(value)) {}
  template <class Value>
  Node(const std::optional<Value>& value) : Node(value ? Node(*value) : Node()) {}

  static Node number(double value);
  static Node map(std::initializer_list<std::pair<std::string_view, Node>> members = {});
  static Node list(std::initializer_list<Node> items = {});
  template <class Range>
  static Node listOf(const Range& values) {
    Node made = list();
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
  const Node& operator[](std::string_view name) const;
  const Node& first() const;
  const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  bool has(std::string_view name) const { return find(name) != nullptr; }
  std::span<const Node> items() const { return isList() ? std::span(children) : std::span<const Node>(); }
  std::span<const Node> members() const { return isMap() ? std::span(children) : std::span<const Node>(); }
  std::vector<std::string> strings() const;

  Node& set(std::string_view name, Node value);
  Node& append(Node value);
  // For readers that add members unchecked. The last one of a key wins, as in kubectl.
  void dropRepeatedKeys();

  static const Node& null();
};

// Equal as data: position, style and the order of keys aside.
bool sameValue(const Node& left, const Node& right);
// "a string", "a list": for messages, which must not quote a value that may be secret.
std::string_view kindName(const Node& node);

}  // namespace podberth
