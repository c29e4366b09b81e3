#include "rules/model/primitives/taint.h"

#include <fmt/format.h>

#include "rules/model/primitives/labels.h"

namespace podberth {

const StringViews& taintEffects() {
  static const StringViews kEffects{kNoSchedule, kPreferNoSchedule, kNoExecute};
  return kEffects;
}

const Taint& cordonTaint() {
  static const Taint kCordon{"node.kubernetes.io/unschedulable", "", std::string(kNoSchedule)};
  return kCordon;
}

Taint Taint::parse(std::string_view text) {
  const std::size_t colon = std::min(text.rfind(':'), text.size());
  const std::size_t equals = std::min(text.find('='), colon);
  return {std::string(text.substr(0, equals)),
          std::string(equals < colon ? text.substr(equals + 1, colon - equals - 1) : ""),
          std::string(text.substr(std::min(colon + 1, text.size())))};
}

std::string Taint::text() const {
  return key + (value.empty() ? "" : "=") + value + (effect.empty() ? "" : ":") + effect;
}

std::optional<std::string> Taint::fault() const {
  if (effect.empty()) return "it has no effect, such as :NoSchedule";
  if (!contains(taintEffects(), effect))
    return fmt::format("{} is no effect; {}", effect, suggestion(effect, taintEffects()));
  if (const auto why = labelKeyFault(key)) return fmt::format("its key {}", *why);
  if (const auto why = labelValueFault(value)) return fmt::format("its value {}", *why);
  return std::nullopt;
}

bool Taint::isTransient() const {
  return (key.starts_with("node.kubernetes.io/") && key != "node.kubernetes.io/os") ||
         key == "node.cloudprovider.kubernetes.io/uninitialized" || key.ends_with("ClusterAutoscaler") ||
         key == "karpenter.sh/disrupted";
}

Value Taint::toleration() const {
  Value entry = Value::map({{"key", key}, {"operator", "Equal"}});
  if (!value.empty()) entry.set("value", value);
  entry.set("effect", effect);
  return entry;
}

Toleration Toleration::read(const Field& toleration) {
  const Value& value = *toleration;
  const std::string& op = value["operator"].text;
  Test test = op == "Exists" ? Test::Exists : Test::Equal;
  if (op == "Gt" || op == "Lt") test = op == "Gt" ? Test::Gt : Test::Lt;
  return {value["key"].text,    value["value"].text,
          value["effect"].text, test,
          toleration.path(),    value["tolerationSeconds"].integer()};
}

bool Toleration::tolerates(const Taint& taint) const {
  if ((!effect.empty() && effect != taint.effect) || (!key.empty() && key != taint.key)) return false;
  if (test == Test::Exists) return true;
  if (test == Test::Equal) return !key.empty() && value == taint.value;
  const auto bound = parseInteger(value);
  const auto number = parseInteger(taint.value);
  return bound && number && (test == Test::Gt ? *number > *bound : *number < *bound);
}

std::string Toleration::text() const { return Taint{key, value, effect}.text(); }

bool tolerated(const Taint& taint, std::span<const Toleration> tolerations) {
  return std::ranges::any_of(tolerations, [&](const Toleration& one) { return one.tolerates(taint); });
}

std::string describe(std::span<const Taint> taints) {
  Strings texts;
  for (const Taint& taint : taints) texts.push_back(taint.text());
  return join(texts);
}

}  // namespace podberth
