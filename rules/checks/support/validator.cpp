#include "rules/checks/support/validator.h"

#include <fmt/format.h>

#include "rules/document/write.h"
#include "rules/model/primitives/labels.h"
#include "rules/model/primitives/taint.h"

namespace podberth {
namespace {

std::string lastStep(const Field& field) {
  const Strings steps = field.path().steps();
  if (steps.size() < 2 || !parseInteger(steps.back())) return steps.empty() ? "the object" : steps.back();
  return fmt::format("{}[{}]", steps[steps.size() - 2], steps.back());
}

}  // namespace

void Validator::fault(const Field& field, std::string what, std::string remedy) {
  faults.push_back({field.path(), std::move(what), std::move(remedy)});
}

bool Validator::isKind(const Field& field, bool right, std::string_view wanted) {
  if (!field || isPending(*field)) return false;
  if (!right)
    fault(field, fmt::format("{} is {}, not {}", lastStep(field), kindName(*field), wanted),
          fmt::format("make it {}", wanted));
  return right;
}

bool Validator::isMap(const Field& field) { return isKind(field, field->isMap(), "a map"); }
bool Validator::isList(const Field& field) { return isKind(field, field->isList(), "a list"); }

bool Validator::isWhole(const Field& field) {
  return isKind(field, field->kind == Value::Kind::Number && field->integer(), "a whole number");
}

bool Validator::isText(const Field& field, std::string_view noun) {
  if (!field || isPending(*field)) return false;
  if (field->isString()) return true;
  fault(field, fmt::format("{} {} is {}, not a string", noun, lastStep(field), kindName(*field)),
        field->isCollection() ? "give it a string, or check its indentation" : "put the value in quotes");
  return false;
}

void Validator::oneOf(const Field& field, const StringViews& choices, std::string_view noun) {
  if (isText(field) && !field->text.empty() && !contains(choices, field->text)) {
    fault(field, fmt::format("{} is no {}", inQuotes(field->text), noun), suggestion(field->text, choices));
  }
}

void Validator::labelKey(const Field& field, std::string_view key, std::string_view noun) {
  const auto why = labelKeyFault(key);
  if (why && !(placeholders_ && isPlaceholder(key)))
    fault(field, fmt::format("{} key {} {}", noun, inQuotes(key), *why), "correct the key");
}

void Validator::labelValue(const Field& field, std::string_view noun) {
  if (!isText(field, noun)) return;
  if (const auto why = labelValueFault(field->text)) {
    fault(field, fmt::format("{} value {} {}", noun, inQuotes(prefix(field->text, 80)), *why), "correct the value");
  }
}

void Validator::labels(const Field& map, std::string_view noun) {
  if (!isMap(map)) return;
  for (const Value& label : map->members()) {
    if (label.isString() && !labelKeyFault(label.key) && !labelValueFault(label.text)) continue;
    const Field field(label, map.path() / label.key);
    labelKey(field, label.key, noun);
    labelValue(field, noun);
  }
}

void Validator::metadata(const Field& field) {
  constexpr std::size_t kMostAnnotationBytes = std::size_t{256} * 1024;
  if (!isMap(field)) return;
  labels(field["labels"], "label");
  const Field annotations = field["annotations"];
  if (!isMap(annotations)) return;
  std::size_t bytes = 0;
  for (const Field& annotation : annotations.members()) {
    labelKey(annotation, lowercase(annotation->key), "annotation");
    isText(annotation, "annotation");
    bytes += annotation->key.size() + annotation->text.size();
  }
  if (bytes > kMostAnnotationBytes)
    fault(annotations, "its annotations come to more than 256 KiB", "move the data to a ConfigMap");
}

void Validator::toleration(const Field& field) {
  const Field key = field["key"];
  const Field op = field["operator"];
  const Field value = field["value"];
  const Field effect = field["effect"];
  if (isText(key) && !key->text.empty()) labelKey(key, key->text, "toleration");
  oneOf(effect, taintEffects(), "taint effect");
  if (isWhole(field["tolerationSeconds"]) && effect->text != kNoExecute && !isPending(*effect)) {
    fault(effect, "a toleration has tolerationSeconds, which needs effect NoExecute",
          "set effect: NoExecute, or remove tolerationSeconds");
  }
  if ((op->text == "Gt" || op->text == "Lt") && policy_->minorVersion.value_or(35) >= 35) {
    faults.push_back(
        {op.path(),
         fmt::format("toleration operator {} needs the TaintTolerationComparisonOperators feature gate", op->text),
         "use Equal or Exists, unless every cluster that runs this has the gate on", true});
    return;
  }
  oneOf(op, {"Equal", "Exists"}, "toleration operator");
  const bool equal = op->text.empty() || op->text == "Equal";
  if (equal && key->text.empty()) fault(op, "a toleration with no key needs operator Exists", "name the taint's key");
  if (equal) labelValue(value, "toleration");
  if (op->text == "Exists" && isText(value) && !value->text.empty()) {
    fault(op, "a toleration with operator Exists has a value", "use operator Equal, or remove the value");
  }
}

void Validator::tolerations(const Field& list) {
  if (!isList(list)) return;
  for (const Field& item : list.items()) {
    if (!item || isMap(item)) toleration(item);
  }
}

}  // namespace podberth
