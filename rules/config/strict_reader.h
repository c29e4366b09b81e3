#pragma once

#include <string>
#include <utility>

#include "rules/model/policy.h"

namespace podberth {

// Reads the values of one policy document, and throws a located InputError for any that is not as it must be.
class StrictReader {
 public:
  explicit StrictReader(Chunk of) : chunk(std::move(of)) {}

  [[noreturn]] void fail(const Node& where, const std::string& message, std::string help = {}) const;

  // Null passes for an empty collection.
  std::span<const Node> map(const Node& node) const;
  std::span<const Node> list(const Node& node) const;
  // A list, or one value that stands for a list of one.
  static std::span<const Node> oneOrMore(const Node& node);
  void onlyKeys(const Node& node, const Words& allowed) const;
  const Node& required(const Node& node, std::string_view key) const;

  const std::string& text(const Node& node) const;
  Strings texts(const Node& node) const;
  bool boolean(const Node& node) const;
  std::int64_t count(const Node& node) const;
  Quantity quantity(const Node& node) const;
  Resources resources(const Node& node) const;
  Labels labels(const Node& node) const;
  std::string labelKey(const Node& node, const std::string& key) const;
  Pattern pattern(const Node& node) const;
  Match match(const Node& node) const;
  std::string ruleId(const Node& node, const std::string& id) const;

  // `names` are in the order of the enumeration, starting from `first`.
  template <class Enum>
  Enum choice(const Node& node, const Words& names, int first = 0) const {
    return static_cast<Enum>(indexIn(node, names) + first);
  }

  Chunk chunk;

 private:
  [[noreturn]] void wrongKind(const Node& node, std::string_view wanted) const;
  int indexIn(const Node& node, const Words& names) const;
};

}  // namespace podberth
