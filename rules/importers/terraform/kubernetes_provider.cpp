#include <cctype>

#include "rules/document/parser/parse.h"
#include "rules/importers/terraform/providers.h"
#include "rules/profiles/embedded.h"
#include "rules/terraform/language/encodings.h"

namespace podberth {
namespace {

const Value& spelling(std::string_view section) {
  static const Value kTable = parseYaml(embeddedText("terraform-kubernetes"));
  return kTable[section];
}

bool isListed(std::string_view section, std::string_view name) {
  return std::ranges::count(spelling(section).items(), name, &Value::text) > 0;
}

// "apps/v1/Deployment", or empty.
const std::string& kindOfType(std::string_view type) {
  constexpr std::string_view kPrefix = "kubernetes_";
  type = type.starts_with(kPrefix) ? type.substr(kPrefix.size()) : "";
  if (const std::size_t version = type.rfind("_v");
      version != std::string_view::npos && parseInteger(type.substr(version + 2, 1)))
    type = type.substr(0, version);
  return spelling(spelling("workloads").has(type) ? "workloads" : "related")[type].text;
}

std::string camelCase(std::string_view name) {
  std::string made;
  for (const std::string_view word : split(name, '_')) {
    const std::size_t start = made.size();
    made += word;
    if (start > 0 && !word.empty()) made[start] = static_cast<char>(std::toupper(made[start]));
  }
  return made;
}

// `own` is the name of the block, as Terraform spells it.
void renameFields(Value& block, const std::string& own, const std::string& kind) {
  std::erase_if(block.children, [](const Value& one) { return one.isNull() && !one.isUnknown; });
  for (Value& field : block.isMap() ? std::span(block.children) : std::span<Value>()) {
    const std::string name = field.key;
    const auto entryIn = [&](const char* section, const std::string& under) -> const std::string& {
      const std::string qualified = join(Strings{under, name}, ".");
      return spelling(section)[spelling(section).has(qualified) ? qualified : name].text;
    };
    const std::string& list = entryIn("lists", own);
    const std::string& renamed = list.empty() ? entryIn("names", kind) : list;
    const std::string key = renamed.empty() ? camelCase(name) : renamed;
    if (!list.empty() && field.isMap()) field = Value::list({field});
    const bool isBlock =
        field.first().isMap() || (field.first().isUnknown && name != "values" && name != "args" && name != "command");
    if (list.empty() && isBlock) field = Value(field.first());
    field.key = key;
    for (Value& item : list.empty() ? std::span<Value>() : std::span(field.children)) {
      renameFields(item, name, kind);
      for (const Value& fallback : item.isMap() ? spelling("defaults")[key].members() : std::span<const Value>()) {
        if (!item.has(fallback.key)) moveTo(item.set(fallback.key, fallback), item.span);
      }
    }
    if (field.isMap() && !isListed("maps", key)) renameFields(field, name, kind);
  }
}

void convertBelow(Value& parent, const std::string& name) {
  // An empty string stands for a number that is not set.
  std::erase_if(parent.children,
                [](const Value& one) { return one.isString() && one.text.empty() && isListed("numbers", one.key); });
  for (Value& child : parent.children) {
    const std::string& own = parent.isList() ? name : child.key;
    if (child.isCollection()) {
      convertBelow(child, own);
    } else if (!child.isNull() && (isListed("strings", own) || (parent.isMap() && isListed("maps", name)))) {
      child.kind = Value::Kind::String;
    } else if (child.integer() && isListed("numbers", own)) {
      child.kind = Value::Kind::Number;
    }
  }
}

}  // namespace

bool isKubernetesResource(std::string_view type) { return !kindOfType(type).empty(); }

Value objectOfResource(terraform::Instance& instance) {
  const std::string& path = kindOfType(instance.block.labels[0]);
  const std::string kind = path.substr(path.rfind('/') + 1);
  Value object = toDocument(instance.values());
  std::erase_if(object.children, [](const Value& one) {
    return one.key == "count" || one.key == "timeouts" || one.key.starts_with("wait_");
  });
  renameFields(object, "", kind);
  object.set("apiVersion", path.substr(0, path.rfind('/'))).span = object.span;
  object.set("kind", kind).span = object.span;
  return object;
}

void convertScalars(Value& object) {
  for (Value& part : object.children) {
    if (part.key == "metadata" || part.key == "spec") convertBelow(part, part.key);
    if (part.isString() && part.integer() && isListed("numbers", object["kind"].text + "." + part.key))
      part.kind = Value::Kind::Number;
  }
}

bool isRelatedObject(const Value& object) {
  return std::ranges::any_of(spelling("related").members(),
                             [&](const Value& one) { return one.text.ends_with("/" + object["kind"].text); });
}

const Value* unknownEssential(const Value& object) {
  if (object.isUnknown) return &object;
  for (const Value& part : object.children) {
    const Value* found = object.isList() || isListed("essential", part.key) ? unknownEssential(part) : nullptr;
    if (found != nullptr) return found;
  }
  return nullptr;
}

}  // namespace podberth
