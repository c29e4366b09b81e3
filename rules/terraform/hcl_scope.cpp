#include "rules/terraform/hcl_scope.h"

#include <algorithm>
#include <utility>
#include "rules/document/limits.h"
#include "rules/document/path.h"
#include "rules/document/text.h"

namespace podberth {

namespace {

// Unlike what is merely unknown, this is sure to fail, so `try` goes on to its next argument.
constexpr std::string_view kMissing = "(missing)";

// It marks a list as a set, in which an entry is its own key.
constexpr Value::Style kSetStyle = Value::Style::Flow;

bool isMissing(const Value& value) { return isExpression(value) && value.text == kMissing; }

std::size_t weightOf(const Value& value) {
  std::size_t weight = sizeof(Value) + value.text.size() + value.key.size();
  for (const Value& child : value.children) weight += weightOf(child);
  return weight;
}

int heightOf(const Value& value) {
  int height = 0;
  for (const Value& child : value.children) height = std::max(height, heightOf(child) + 1);
  return height;
}

Value entryOf(const Value& collection, const Value& key) {
  if (isExpression(collection)) return expression(collection.text);
  if (isExpression(key)) return expression();
  const Value* found = childAt(collection, key.text);
  return found != nullptr ? *found : expression(kMissing);
}

Value merged(std::span<const Value> maps) {
  Value all = Value::map();
  for (const Value& map : maps) {
    if (isExpression(map)) return expression(map.text);
    all.children.insert(all.children.end(), map.members().begin(), map.members().end());
  }
  all.dropRepeatedKeys();
  return all;
}

Value joined(std::span<const Value> parts) {
  if (parts.size() == 3 && parts[0].text.empty() && parts[2].text.empty()) return parts[1];
  std::string text;
  for (const Value& part : parts) {
    if (part.isNull() || part.isCollection()) return expression(isMissing(part) ? kMissing : hcl::kUnknown);
    text += part.text;
  }
  return text;
}

Value iteratorFor(const Value& collection, const Value& entry, bool isSet) {
  const Value index(&entry - collection.children.data());
  const Value& ofList = isSet ? entry : index;
  return Value::map({{"key", collection.isMap() ? Value(entry.key) : ofList}, {"value", entry}});
}

}  // namespace

HclScope::HclScope(const std::vector<HclFile>& files, Value inputs) : inputs_(std::move(inputs)) {
  for (const HclFile& file : files) {
    for (const Value& block : file.body.members()) {
      const Strings labels = block[kBlockLabels].strings();
      if (block.key == "variable") declared_["var." + join(labels)] = &block;
      if (block.key == "resource") declared_[join(labels, ".")] = &block;
      for (const Value& local : block.key == "locals" ? block.members() : std::span<const Value>())
        declared_["local." + local.key] = &local;
    }
  }
}

// Locals that double each other must not fill the memory.
Value HclScope::charged(Value value) {
  constexpr std::size_t kMostBytes = 256 * limits::kMebibyte;
  spent_ += weightOf(value);
  return spent_ > kMostBytes || heightOf(value) > limits::kDepth ? expression() : std::move(value);
}

Value HclScope::evaluate(const Value& written) {
  Value result = expression();
  if (++depth_ <= limits::kDepth) {
    if (isExpression(written)) {
      result = operate(written);
    } else {
      result = written.isCollection() ? Value() : written;
      result.kind = written.kind;
      for (const Value& child : written.children) result.children.push_back(evaluate(child));
    }
  }
  --depth_;
  result.key = written.key;
  result.keySpan = written.keySpan;
  result.span = written.span;
  return result;
}

Value HclScope::operate(const Value& written) {
  const std::string& operation = written.text;
  if (operation == hcl::kName || operation == hcl::kGet) {
    Value found = member(written);
    moveTo(found, written.span);
    return found;
  }
  std::vector<Value> operands;
  operands.reserve(written.children.size());
  for (const Value& operand : written.children) operands.push_back(evaluate(operand));
  if (operation == hcl::kCall) return call(operands);
  if (operation == hcl::kJoin) return joined(operands);
  if (operation != hcl::kObject) return expression();
  Value map = Value::map();
  for (std::size_t i = 0; i + 1 < operands.size(); i += 2) {
    if (operands[i].isNull()) return expression();
    map.set(operands[i].text, operands[i + 1]);
  }
  return map;
}

Value HclScope::member(const Value& written) {
  const Value& base = written.children.front();
  if (written.text == hcl::kName) return iterators_.contains(base.text) ? charged(iterators_[base.text]) : expression();
  const Value key = evaluate(written.children.back());
  if (base.text == hcl::kName && !iterators_.contains(base.children.front().text))
    return named(base.children.front().text, key.text);
  const Value whole = evaluate(base);
  // A resource has more attributes than are written.
  return whole.style == Value::Style::Block && !whole.has(key.text) ? expression() : entryOf(whole, key);
}

Value HclScope::named(const std::string& kind, const std::string& name) {
  const auto declared = declared_.find(kind + "." + name);
  if (declared == declared_.end()) return expression();
  // Unknown while it is being worked out, which ends a cycle.
  const auto [entry, isNew] = known_.try_emplace(declared->first, expression());
  const Value& written = *declared->second;
  if (isNew) {
    auto outer = std::exchange(iterators_, {});
    if (kind == "local") {
      entry->second = evaluate(written);
    } else if (kind == "var" && (inputs_.has(name) || written.has("default"))) {
      const bool isRefused =
          inputs_[name].isNull() && !isExpression(inputs_[name]) && written["nullable"].text == "false";
      entry->second = inputs_.has(name) && !isRefused ? inputs_[name] : evaluate(written["default"]);
      fillOptionals(written["type"], entry->second);
    } else if (kind != "var" && !written.has("for_each") && !written.has("count")) {
      entry->second = evaluateBody(written);
      entry->second.style = Value::Style::Block;
    }
    iterators_ = std::move(outer);
  }
  return charged(entry->second);
}

// A variable's type may give defaults, as in map(object({size = optional(string, "small")})).
void HclScope::fillOptionals(const Value& type, Value& value) {
  if (type.text != hcl::kCall || type.children.size() < 2) return;
  const std::string& name = type.children[0].text;
  const Value& inner = type.children[1];
  if (name == "optional") {
    if (value.isNull() && !isExpression(value) && type.children.size() > 2) {
      std::string key = std::move(value.key);
      value = charged(evaluate(type.children[2]));
      value.key = std::move(key);
    }
    fillOptionals(inner, value);
  } else if (name != "object") {
    if (value.isList()) value.style = name == "set" ? kSetStyle : Value::Style::Plain;
    for (Value& child : value.isCollection() ? std::span(value.children) : std::span<Value>())
      fillOptionals(inner, child);
  } else if (value.isMap()) {
    for (const Value& field : inner.members())
      fillOptionals(field, value.has(field.key) ? *value.find(field.key) : value.set(field.key, charged({})));
  }
}

Value HclScope::call(std::span<const Value> operands) {
  const std::string& name = operands.front().text;
  const std::span<const Value> arguments = operands.subspan(1);
  if (name == "merge") return charged(merged(arguments));
  if (name == "try") {
    const auto first = std::ranges::find_if_not(arguments, isMissing);
    return first != arguments.end() ? *first : expression(kMissing);
  }
  if (name == "lookup" && arguments.size() >= 2) {
    Value found = entryOf(arguments[0], arguments[1]);
    if (isMissing(found) && arguments.size() > 2 && arguments[0].isMap()) return arguments[2];
    return found;
  }
  if ((name != "toset" && name != "tomap" && name != "tolist") || arguments.size() != 1) return expression();
  Value converted = arguments[0];
  if (converted.isList()) converted.style = name == "toset" ? kSetStyle : Value::Style::Plain;
  return converted;
}

void HclScope::expandDynamic(const Value& block, Value& values) {
  const std::string& name = block[kBlockLabels].first().text;
  const std::string& iterator = block["iterator"].children.empty() ? name : block["iterator"].children.front().text;
  const Value collection = evaluate(block["for_each"]);

  Value& list = values.has(name) ? *values.find(name) : values.set(name, Value::list());
  if (isExpression(collection)) list.append(collection);
  const auto outer = iterators_;
  for (const Value& entry : collection.isCollection() ? std::span(collection.children) : std::span<const Value>()) {
    iterators_[iterator] = iteratorFor(collection, entry, collection.style == kSetStyle);
    if (isExpression(list.append(charged(evaluateBody(block["content"]))))) break;
  }
  iterators_ = outer;
}

Value HclScope::evaluateBody(const Value& block) {
  Value values = Value::map();
  values.span = block.keySpan;
  for (const Value& entry : block.members()) {
    if (entry.key == kBlockLabels || entry.key == "lifecycle" || entry.key == "for_each" || entry.key == "depends_on")
      continue;
    if (entry.style != Value::Style::Block) {
      values.children.push_back(evaluate(entry));
    } else if (entry.key == "dynamic") {
      expandDynamic(entry, values);
    } else {
      (values.has(entry.key) ? *values.find(entry.key) : values.set(entry.key, Value::list()))
          .append(evaluateBody(entry));
    }
  }
  return values;
}

std::vector<HclScope::Instance> HclScope::instancesOf(const Value& block) {
  constexpr std::int64_t kMostInstances = 1000;
  Value collection = evaluate(block["for_each"]);
  const Value count = evaluate(block["count"]);
  if (!block.has("for_each") && !count.integer()) {
    // A count that cannot be worked out is nearly always a switch between none and one.
    return {{{}, evaluateBody(block)}};
  }
  if (count.integer() && *count.integer() <= kMostInstances) {
    collection = Value::list();
    for (std::int64_t index = 0; index < *count.integer(); ++index) collection.append(index);
  }
  if (!collection.isCollection() || std::ssize(collection.children) > kMostInstances)
    return {{expression(), evaluateBody(block)}};
  std::vector<Instance> instances;
  for (const Value& entry : collection.children) {
    iterators_["each"] = iteratorFor(collection, entry, true);
    iterators_["count"] = Value::map({{"index", count.integer() ? entry : expression()}});
    instances.push_back({iterators_["each"]["key"], charged(evaluateBody(block))});
  }
  iterators_.clear();
  return instances;
}

}  // namespace podberth
