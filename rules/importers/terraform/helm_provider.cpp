#include "rules/document/limits.h"
#include "rules/importers/terraform/providers.h"
#include "rules/importers/terraform/workloads.h"
#include "rules/terraform/language/encodings.h"

namespace podberth {
namespace {

// Cuts at each separator that has no backslash before it, and drops the backslashes.
Strings splitUnescaped(std::string_view text, std::string_view separators) {
  Strings parts(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (contains(separators, text[at])) {
      parts.emplace_back();
    } else {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      parts.back() += text[at];
    }
  }
  return parts;
}

// As helm reads the right side of --set.
Value settingOf(const Value& written, bool isString) {
  const std::string& text = written.text;
  if (written.isUnknown) return written;
  Value made = splitUnescaped(text, "").front();
  if (written.isList() || (text.starts_with('{') && text.ends_with('}'))) {
    const Value items =
        written.isList() ? written : Value::listOf(splitUnescaped(text.substr(1, text.size() - 2), ","));
    made = Value::list();
    for (const Value& item : text == "{}" ? std::span<const Value>() : items.items()) {
      // What was cut out of a list is no list again.
      made.append(item.text.starts_with('{') ? item : settingOf(item, isString));
    }
  } else if (!isString && (lowercase(text) == "true" || lowercase(text) == "false")) {
    made = lowercase(text) == "true";
  } else if (!isString && lowercase(text) == "null") {
    made = {};
  } else if (!isString && written.integer() && (text == "0" || !text.starts_with('0'))) {
    made = *written.integer();
  }
  moveTo(made, written.span);
  return made;
}

// `name` is as in a.b[0].c\.d. False if it cannot be followed.
bool applySetting(const std::string& name, const Value& setting, Value& values) {
  constexpr std::int64_t kLastIndex = 100;
  const Strings steps = splitUnescaped(name, ".[");
  if (std::ssize(steps) > limits::kDepth / 4) return false;
  Value* at = &values;
  for (const std::string& step : steps) {
    const bool isIndex = step.ends_with(']');
    const std::int64_t index = isIndex ? parseInteger(step.substr(0, step.size() - 1)).value_or(-1) : 0;
    if (at->isUnknown || step.empty() || index < 0 || index > kLastIndex) return false;
    if (const Value::Kind kind = isIndex ? Value::Kind::List : Value::Kind::Map; at->kind != kind) {
      at->kind = kind;
      at->text.clear();
      at->children.clear();
      at->span = setting.span;
    }
    if (isIndex && std::ssize(at->children) <= index) at->children.resize(static_cast<std::size_t>(index) + 1);
    if (!isIndex && !at->has(step)) at->set(step, {});
    at = isIndex ? &at->children[static_cast<std::size_t>(index)] : at->find(step);
  }
  std::string key = std::move(at->key);
  *at = setting;
  at->key = std::move(key);
  return true;
}

// A template takes a placeholder for true, so an unknown switch may make pods that Terraform would not.
bool holdsUnknownSwitch(const Value& values) {
  const std::string key = lowercase(values.key);
  return values.isUnknown ? mentions(key, "enable") || mentions(key, "disable") || key == "create"
                          : std::ranges::any_of(values.children, holdsUnknownSwitch);
}

// False if some are unknown as a whole.
bool gatherValues(terraform::Instance& instance, const Value& arguments, Value& values) {
  bool areAll = !arguments["values"].isUnknown;
  const terraform::HclValue texts = instance.argument("values");
  for (const terraform::HclValue& text : texts.items()) {
    if (text.isNull()) continue;
    for (const terraform::HclValue& document : instance.module.configuration.evaluator.documentsIn(text)) {
      areAll = areAll && document.isMapping();
      mergeInto(values, toDocument(document));
    }
  }
  // They are blocks up to version 2 of the provider, and lists from 3, which come to the same.
  for (const std::string_view kind : {"set", "set_list", "set_sensitive", "set_wo"}) {
    areAll = areAll && !arguments[kind].isUnknown;
    for (const Value& entry : arguments[kind].items()) {
      const bool isSecret = kind == "set_sensitive" || kind == "set_wo";
      Value setting = isSecret ? Value::unknown() : settingOf(entry["value"], entry["type"].text == "string");
      if (isSecret) setting.span = entry.span;
      if (entry["type"].text == "literal" && !isSecret) setting = entry["value"];
      areAll = applySetting(entry["name"].text, setting, values) && areAll;
    }
  }
  return areAll && !holdsUnknownSwitch(values);
}

}  // namespace

Value objectOfRelease(terraform::Instance& instance) {
  const Value arguments = toDocument(instance.values());
  Value values = Value::map();
  values.span = arguments.span;
  const bool hasAllValues = gatherValues(instance, arguments, values);
  Value spec = Value::map({{"values", std::move(values)}});
  if (!hasAllValues) spec.set("missingValues", "the values that only Terraform can work out");
  if (!arguments["postrender"].isEmpty()) spec.set("missingValues", "its postrender program");
  for (const char* key : {"chart", "repository", "version"}) {
    if (arguments[key].isUnknown || !arguments[key].text.empty()) spec.set(key, arguments[key]);
  }
  // The provider takes a chart for a path if that exists, and a repository too.
  terraform::Configuration& configuration = instance.module.configuration;
  const std::string& repository = spec["repository"].text;
  if (const std::string& chart = spec["chart"].text;
      !chart.empty() && !spec["repository"].isUnknown && !mentions(repository + chart, "://")) {
    const std::string path = terraform::joinPath(terraform::joinPath(configuration.folder(), repository), chart);
    if (configuration.files.exists(path) || chart.starts_with('.') || repository.starts_with('.')) {
      spec.find("chart")->text = path;
      spec.set("isLocal", true);
    }
  }
  Value metadata = Value::map({{"name", arguments["name"]}});
  metadata.find("name")->span = metadata.span = spec.span = arguments.span;
  if (arguments.has("namespace")) metadata.set("namespace", arguments["namespace"]);
  Value object = Value::map({{"apiVersion", kTerraformReleaseVersion},
                             {"kind", kTerraformReleaseKind},
                             {"metadata", std::move(metadata)},
                             {"spec", std::move(spec)}});
  object.span = arguments.span;
  return object;
}

}  // namespace podberth
