#include "lint/render/secrets.h"

#include "rules/document/encoding.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/document/text.h"
#include "rules/document/write.h"

namespace podberth {

namespace {

void hideScalars(Value& value) {
  if (value.isString() || value.kind == Value::Kind::Number) {
    value.kind = Value::Kind::String;
    value.text = kHiddenValue;
  }
  for (Value& child : value.children) hideScalars(child);
}

// Returns whether it held any.
bool hideSecrets(Value& object, bool isSecret, bool keepShapes) {
  bool found = false;
  if (Value* items = object.find("items")) {
    for (Value& item : items->children)
      found = hideSecrets(item, object["kind"].text == "SecretList", keepShapes) || found;
  }
  if (!object.isMap() || (!isSecret && object["kind"].text != "Secret")) return found;
  Value hidden = Value::map();
  for (const char* part : {"data", "stringData"}) {
    for (const Value& entry : object[part].members()) {
      const Value shape = keepShapes ? hiddenValues(entryText(object, entry.key).value_or("")) : Value();
      std::string text = shape.isMap() ? toJson(shape) : std::string(kHiddenValue);
      // Its size still counts.
      text.resize(std::max(text.size(), entry.text.size()), ' ');
      hidden.set(entry.key, std::move(text));
    }
  }
  std::erase_if(object.children, [](const Value& member) { return member.key == "data" || member.key == "sops"; });
  object.set("stringData", std::move(hidden));
  if (Value* annotations = object.has("metadata") ? object.find("metadata")->find("annotations") : nullptr)
    std::erase_if(annotations->children,
                  [](const Value& one) { return one.key.ends_with("last-applied-configuration"); });
  return true;
}

}  // namespace

std::optional<std::string> entryText(const Value& object, std::string_view key) {
  if (const Value* plain = object["stringData"].find(key)) return plain->text;
  const Value* entry = object["data"].find(key);
  if (entry == nullptr) return std::nullopt;
  return object["kind"].text == "Secret" ? fromBase64(entry->text).value_or("") : entry->text;
}

Value hiddenValues(std::string_view text) {
  try {
    Value values = parseDocument(text);
    hideScalars(values);
    return values.isMap() ? values : Value();
  } catch (const SyntaxError&) {
    return {};
  }
}

std::optional<std::string> withoutSecrets(const std::string& rendered) {
  if (!mentions(rendered, "Secret")) return rendered;
  const bool keepShapes = mentions(rendered, "valuesFrom");
  std::string result;
  std::size_t copied = 0;
  const SourcePtr source = makeSource("", rendered);
  for (const Chunk& chunk : splitDocuments(source)) {
    if (!mentions(chunk.text(), "Secret")) continue;
    try {
      Value document = parseDocument(chunk.text());
      if (!hideSecrets(document, false, keepShapes)) continue;
      // helm's first comment names the template.
      const std::string_view text = chunk.text();
      const std::string_view origin = text.starts_with("# Source: ") ? text.substr(0, text.find('\n') + 1) : "";
      result.append(source->text.substr(copied, chunk.begin - copied))
          .append(text.starts_with("---") ? "---\n" : "")
          .append(origin)
          .append(toYaml(document));
      copied = chunk.end;
    } catch (const SyntaxError&) {
      return std::nullopt;
    }
  }
  return result.append(source->text.substr(copied));
}

}  // namespace podberth
