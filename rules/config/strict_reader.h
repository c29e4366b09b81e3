#pragma once

#include <string>
#include <utility>

#include "rules/model/policy.h"

namespace podberth {

// Reads the values of one policy document, and throws a located InputError for any that is not as it must be.
class StrictReader {
 public:
  explicit StrictReader(Chunk of) : chunk(std::move(of)) {}

  [[noreturn]] void fail(const Value& where, const std::string& message, std::string help = {}) const;

  // Null passes for an empty collection.
  std::span<const Value> map(const Value& value) const;
  std::span<const Value> list(const Value& value) const;
  // A list, or one value that stands for a list of one.
  static std::span<const Value> oneOrMore(const Value& value);
  void onlyKeys(const Value& value, const StringViews& allowed) const;
  const Value& required(const Value& entry, std::string_view key) const;

  const std::string& text(const Value& value) const;
  Strings texts(const Value& value) const;
  bool boolean(const Value& value) const;
  std::int64_t count(const Value& entry) const;
  Quantity quantity(const Value& value) const;
  Resources resources(const Value& value) const;
  Labels labels(const Value& value) const;
  std::string labelKey(const Value& value, const std::string& key) const;
  Pattern pattern(const Value& value) const;
  Match match(const Value& value) const;
  std::string ruleId(const Value& value, const std::string& id) const;

  // The meaning of the word that `value` holds.
  template <class Meaning>
  Meaning choice(const Value& value, std::initializer_list<std::pair<std::string_view, Meaning>> choices) const {
    StringViews names;
    for (const auto& [name, meaning] : choices) names.push_back(name);
    return std::data(choices)[indexIn(value, names)].second;
  }

  Chunk chunk;

 private:
  [[noreturn]] void wrongKind(const Value& value, std::string_view wanted) const;
  std::size_t indexIn(const Value& value, const StringViews& names) const;
};

}  // namespace podberth
