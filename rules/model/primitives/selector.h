#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rules/document/path.h"
#include "rules/document/text.h"
#include "rules/model/primitives/labels.h"

namespace podberth {

enum class Operator : std::uint8_t { In, NotIn, Exists, DoesNotExist, Gt, Lt, Invalid };

// One condition on a label.
struct Requirement {
  std::string key;
  Operator op = Operator::In;
  Strings values;

  static Requirement read(const Value& expression);
  auto operator<=>(const Requirement&) const = default;

  // `value` is null where the label is absent.
  bool allows(const std::string* value) const;
  bool matches(const Labels& labels) const { return allows(valueOf(labels, key)); }
  // "zone In [a, b]".
  std::string text() const;
  Value toValue() const;
};
using Requirements = std::vector<Requirement>;

Requirements readRequirements(const Value& expressions);
Requirements requirementsOf(const Labels& labels);
// Whether one value of the label, or its absence, meets all the conditions on `key`.
bool satisfiable(std::string_view key, std::span<const Requirement> first, std::span<const Requirement> second = {});

// A node selector term. Its conditions are ANDed, and with none it matches no node.
struct Term {
  Requirements labels;
  Requirements fields;
  Path path;

  static Term read(const Field& term);
  auto operator<=>(const Term&) const = default;
  bool isEmpty() const { return labels.empty() && fields.empty(); }
};

struct LabelSelector {
  Requirements requirements;

  // An absent selector selects nothing, and an empty one everything.
  static std::optional<LabelSelector> read(const Value& selector);
  auto operator<=>(const LabelSelector&) const = default;
  bool matches(const Labels& labels) const;
  // "app=web, tier In [a, b]".
  std::string text() const;
};

}  // namespace podberth
