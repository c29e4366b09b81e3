#include "rules/model/primitives/selector.h"

#include <fmt/format.h>

#include <array>
#include <limits>

namespace podberth {
namespace {

constexpr auto kOperatorNames =
    std::to_array<std::string_view>({"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "(invalid)"});

std::optional<std::int64_t> boundOf(const Requirement& requirement) {
  return requirement.values.size() == 1 ? parseInteger(requirement.values[0]) : std::nullopt;
}

}  // namespace

Requirement Requirement::read(const Value& expression) {
  const auto* const name = std::ranges::find(kOperatorNames, expression["operator"].text);
  const auto op =
      name != kOperatorNames.end() ? static_cast<Operator>(name - kOperatorNames.begin()) : Operator::Invalid;
  return {expression["key"].text, op, expression["values"].strings()};
}

bool Requirement::allows(const std::string* value) const {
  switch (op) {
    case Operator::In: return value != nullptr && contains(values, *value);
    case Operator::NotIn: return value == nullptr || !contains(values, *value);
    case Operator::Exists: return value != nullptr;
    case Operator::DoesNotExist: return value == nullptr;
    case Operator::Gt:
    case Operator::Lt: {
      const auto number = value != nullptr ? parseInteger(*value) : std::nullopt;
      const auto bound = boundOf(*this);
      return number && bound && (op == Operator::Gt ? *number > *bound : *number < *bound);
    }
    case Operator::Invalid: break;
  }
  return false;
}

std::string Requirement::text() const {
  const std::string_view name = kOperatorNames[static_cast<std::size_t>(op)];
  return values.empty() ? fmt::format("{} {}", key, name) : fmt::format("{} {} [{}]", key, name, joinSome(values));
}

Value Requirement::toValue() const {
  Value value = Value::map({{"key", key}, {"operator", kOperatorNames[static_cast<std::size_t>(op)]}});
  if (!values.empty()) value.set("values", Value::listOf(values));
  return value;
}

Requirements readRequirements(const Value& expressions) {
  Requirements requirements;
  for (const Value& expression : expressions.items()) requirements.push_back(Requirement::read(expression));
  return requirements;
}

Requirements requirementsOf(const Labels& labels) {
  Requirements requirements;
  for (const auto& [key, value] : labels) requirements.push_back({key, Operator::In, {value}});
  return requirements;
}

bool satisfiable(std::string_view key, std::span<const Requirement> first, std::span<const Requirement> second) {
  std::vector<const Requirement*> onKey;
  for (const auto& group : {first, second}) {
    for (const Requirement& requirement : group) {
      if (requirement.key == key) onKey.push_back(&requirement);
    }
  }
  const auto meetsAll = [&](const std::string* value) {
    return std::ranges::all_of(onKey, [&](const Requirement* requirement) { return requirement->allows(value); });
  };
  std::int64_t lowest = 0;
  std::int64_t excluded = 0;
  for (const Requirement* requirement : onKey) {
    if (requirement->op == Operator::In) {
      return std::ranges::any_of(requirement->values, [&](const std::string& value) { return meetsAll(&value); });
    }
    if (requirement->op == Operator::NotIn) excluded += std::ssize(requirement->values);
    if (requirement->op == Operator::Gt) lowest = std::max(lowest, boundOf(*requirement).value_or(0));
  }
  // With no list to choose from, the first number above every lower bound that no NotIn names will do, if any does.
  lowest = std::min(lowest, std::numeric_limits<std::int64_t>::max() - excluded - 1);
  for (std::int64_t step = 0; step <= excluded + 1; ++step) {
    const std::string number = std::to_string(lowest + step);
    if (meetsAll(&number)) return true;
  }
  return meetsAll(nullptr);
}

Term Term::read(const Field& term) {
  return {readRequirements((*term)["matchExpressions"]), readRequirements((*term)["matchFields"]), term.path()};
}

std::string LabelSelector::text() const {
  Strings parts;
  for (const Requirement& one : requirements)
    parts.push_back(one.op == Operator::In && one.values.size() == 1 ? one.key + "=" + one.values[0] : one.text());
  return join(parts);
}

std::optional<LabelSelector> LabelSelector::read(const Value& selector) {
  if (!selector.isMap()) return std::nullopt;
  LabelSelector made{requirementsOf(readLabels(selector["matchLabels"]))};
  for (Requirement& one : readRequirements(selector["matchExpressions"])) made.requirements.push_back(std::move(one));
  return made;
}

bool LabelSelector::matches(const Labels& labels) const {
  return std::ranges::all_of(requirements, [&](const Requirement& one) { return one.matches(labels); });
}

}  // namespace podberth
