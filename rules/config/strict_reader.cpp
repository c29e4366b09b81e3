#include "rules/config/strict_reader.h"

#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"

namespace podberth {

void StrictReader::fail(const Value& where, const std::string& message, std::string help) const {
  throw InputError(chunk.locate(where), message, std::move(help));
}

void StrictReader::wrongKind(const Value& value, std::string_view wanted) const {
  fail(value, fmt::format("{} must be {}, but is {}", value.key.empty() ? "this" : value.key, wanted, kindName(value)));
}

std::span<const Value> StrictReader::map(const Value& value) const {
  if (!value.isMap() && !value.isNull()) wrongKind(value, "a map");
  return value.members();
}

std::span<const Value> StrictReader::list(const Value& value) const {
  if (!value.isList() && !value.isNull()) wrongKind(value, "a list");
  return value.items();
}

std::span<const Value> StrictReader::oneOrMore(const Value& value) {
  return value.isList() || value.isNull() ? value.items() : std::span(&value, 1);
}

void StrictReader::onlyKeys(const Value& value, const StringViews& allowed) const {
  for (const Value& member : map(value)) {
    if (contains(allowed, member.key)) continue;
    throw InputError(chunk.locate(member.keySpan, member.keySpan), fmt::format("unknown key {}", inQuotes(member.key)),
                     suggestion(member.key, allowed));
  }
}

const Value& StrictReader::required(const Value& entry, std::string_view key) const {
  const Value& value = entry[key];
  if (value.isNull() || (value.isString() && trim(value.text).empty()))
    fail(entry, fmt::format("this entry needs {}", key));
  return value;
}

const std::string& StrictReader::text(const Value& value) const {
  if (value.isCollection() || value.isNull()) wrongKind(value, "a string");
  return value.text;
}

Strings StrictReader::texts(const Value& value) const {
  Strings values;
  for (const Value& item : oneOrMore(value)) values.push_back(text(item));
  return values;
}

bool StrictReader::boolean(const Value& value) const {
  if (value.kind != Value::Kind::Bool) wrongKind(value, "true or false");
  return value.isTrue();
}

std::int64_t StrictReader::count(const Value& entry) const {
  const std::int64_t value = entry.integer().value_or(-1);
  if (value < 0) fail(entry, entry.key + " must be a whole number of 0 or more");
  return asCount(value);
}

Quantity StrictReader::quantity(const Value& value) const {
  const auto amount = Quantity::parse(text(value));
  if (!amount || *amount < Quantity())
    fail(value, fmt::format("{} is no quantity", inQuotes(value.text)), "write it as 500m, 4 or 16Gi");
  return *amount;
}

Resources StrictReader::resources(const Value& value) const {
  Resources amounts;
  for (const Value& entry : map(value)) {
    const auto meant = nearest(entry.key, {kCpu, kMemory, "pods", "ephemeral-storage"});
    if (meant)
      fail(entry, fmt::format("{} is no resource name", inQuotes(entry.key)),
           entry.key == "gpu" ? "write nvidia.com/gpu" : fmt::format("did you mean {}?", *meant));
    amounts.emplace(entry.key, quantity(entry));
  }
  return amounts;
}

std::string StrictReader::labelKey(const Value& value, const std::string& key) const {
  if (const auto why = labelKeyFault(key)) fail(value, fmt::format("label key {} {}", inQuotes(key), *why));
  return key;
}

Labels StrictReader::labels(const Value& value) const {
  Labels read;
  for (const Value& label : map(value)) {
    if (const auto why = labelValueFault(text(label)))
      fail(label, fmt::format("label value {} {}", inQuotes(label.text), *why));
    read.emplace(labelKey(label, label.key), label.text);
  }
  return read;
}

Pattern StrictReader::pattern(const Value& value) const {
  try {
    return Pattern(text(value));
  } catch (const std::invalid_argument& error) {
    fail(value, fmt::format("this is no usable pattern: {}", prefix(error.what(), 200)),
         "patterns are RE2 and match whole strings, so write .* for any text");
  }
}

Match StrictReader::match(const Value& value) const {
  onlyKeys(value, {"namespace", "kind", "name", "class", "labels"});
  const auto optional = [&](const char* key) {
    return value.has(key) ? std::optional(pattern(value[key])) : std::nullopt;
  };
  Match read{optional("namespace"), optional("kind"), optional("name"), optional("class")};
  for (const Value& label : map(value["labels"])) read.labels.emplace_back(label.key, pattern(label));
  return read;
}

std::string StrictReader::ruleId(const Value& value, const std::string& id) const {
  if (catalog().find(id) == nullptr)
    fail(value, fmt::format("unknown rule {}", inQuotes(id)), catalog().suggestionFor(id));
  if (id == kUnreadableInput.id)
    fail(value, "unreadable-input cannot be changed or waived", "list the file under `exclude`");
  return id;
}

std::size_t StrictReader::indexIn(const Value& value, const StringViews& names) const {
  // YAML reads a bare `off` as false.
  const std::string_view name =
      value.kind == Value::Kind::Bool && !value.isTrue() ? "off" : std::string_view(text(value));
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    fail(value, fmt::format("{} cannot be {}", value.key, inQuotes(name)), suggestion(name, names));
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace podberth
