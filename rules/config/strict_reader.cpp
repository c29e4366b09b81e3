#include "rules/config/strict_reader.h"

#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"

namespace podberth {

void StrictReader::fail(const Node& where, const std::string& message, std::string help) const {
  throw InputError(chunk.locate(where), message, std::move(help));
}

void StrictReader::wrongKind(const Node& node, std::string_view wanted) const {
  fail(node, fmt::format("{} must be {}, but is {}", node.key.empty() ? "this" : node.key, wanted, kindName(node)));
}

std::span<const Node> StrictReader::map(const Node& node) const {
  if (!node.isMap() && !node.isNull()) wrongKind(node, "a map");
  return node.members();
}

std::span<const Node> StrictReader::list(const Node& node) const {
  if (!node.isList() && !node.isNull()) wrongKind(node, "a list");
  return node.items();
}

std::span<const Node> StrictReader::oneOrMore(const Node& node) {
  return node.isList() || node.isNull() ? node.items() : std::span(&node, 1);
}

void StrictReader::onlyKeys(const Node& node, const Words& allowed) const {
  for (const Node& member : map(node)) {
    if (contains(allowed, member.key)) continue;
    throw InputError(chunk.locate(member.keySpan, member.keySpan), fmt::format("unknown key {}", inQuotes(member.key)),
                     suggestion(member.key, allowed));
  }
}

const Node& StrictReader::required(const Node& node, std::string_view key) const {
  const Node& value = node[key];
  if (value.isNull() || (value.isString() && trim(value.text).empty()))
    fail(node, fmt::format("this entry needs {}", key));
  return value;
}

const std::string& StrictReader::text(const Node& node) const {
  if (node.isCollection() || node.isNull()) wrongKind(node, "a string");
  return node.text;
}

Strings StrictReader::texts(const Node& node) const {
  Strings values;
  for (const Node& item : oneOrMore(node)) values.push_back(text(item));
  return values;
}

bool StrictReader::boolean(const Node& node) const {
  if (node.kind != Node::Kind::Bool) wrongKind(node, "true or false");
  return node.isTrue();
}

std::int64_t StrictReader::count(const Node& node) const {
  const std::int64_t value = node.integer().value_or(-1);
  if (value < 0) fail(node, node.key + " must be a whole number of 0 or more");
  return asCount(value);
}

Quantity StrictReader::quantity(const Node& node) const {
  const auto amount = Quantity::parse(text(node));
  if (!amount || *amount < Quantity())
    fail(node, fmt::format("{} is no quantity", inQuotes(node.text)), "write it as 500m, 4 or 16Gi");
  return *amount;
}

Resources StrictReader::resources(const Node& node) const {
  Resources amounts;
  for (const Node& entry : map(node)) {
    const auto meant = nearest(entry.key, {kCpu, kMemory, "pods", "ephemeral-storage"});
    if (meant)
      fail(entry, fmt::format("{} is no resource name", inQuotes(entry.key)),
           entry.key == "gpu" ? "write nvidia.com/gpu" : fmt::format("did you mean {}?", *meant));
    amounts.emplace(entry.key, quantity(entry));
  }
  return amounts;
}

std::string StrictReader::labelKey(const Node& node, const std::string& key) const {
  if (const auto why = labelKeyFault(key)) fail(node, fmt::format("label key {} {}", inQuotes(key), *why));
  return key;
}

Labels StrictReader::labels(const Node& node) const {
  Labels read;
  for (const Node& label : map(node)) {
    if (const auto why = labelValueFault(text(label)))
      fail(label, fmt::format("label value {} {}", inQuotes(label.text), *why));
    read.emplace(labelKey(label, label.key), label.text);
  }
  return read;
}

Pattern StrictReader::pattern(const Node& node) const {
  try {
    return Pattern(text(node));
  } catch (const std::invalid_argument& error) {
    fail(node, fmt::format("this is no usable pattern: {}", prefix(error.what(), 200)),
         "patterns are RE2 and match whole strings, so write .* for any text");
  }
}

Match StrictReader::match(const Node& node) const {
  onlyKeys(node, {"namespace", "kind", "name", "class", "labels"});
  const auto optional = [&](const char* key) {
    return node.has(key) ? std::optional(pattern(node[key])) : std::nullopt;
  };
  Match read{optional("namespace"), optional("kind"), optional("name"), optional("class")};
  for (const Node& label : map(node["labels"])) read.labels.emplace_back(label.key, pattern(label));
  return read;
}

std::string StrictReader::ruleId(const Node& node, const std::string& id) const {
  if (findRule(id) == nullptr) {
    const auto meant = nearest(id, ruleIds());
    fail(node, fmt::format("unknown rule {}", inQuotes(id)),
         meant ? fmt::format("did you mean {}?", *meant) : "`podberth rules` lists them");
  }
  if (id == kUnreadableInput.id)
    fail(node, "unreadable-input cannot be changed or waived", "list the file under `exclude`");
  return id;
}

int StrictReader::indexIn(const Node& node, const Words& names) const {
  // YAML reads a bare `off` as false.
  const std::string_view name = node.kind == Node::Kind::Bool && !node.isTrue() ? "off" : std::string_view(text(node));
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    fail(node, fmt::format("{} cannot be {}", node.key, inQuotes(name)), suggestion(name, names));
  return static_cast<int>(found - names.begin());
}

}  // namespace podberth
