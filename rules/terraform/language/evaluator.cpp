#include "rules/terraform/language/evaluator.h"

#include <fmt/format.h>

#include <cmath>

#include "rules/model/primitives/pattern.h"
#include "rules/terraform/language/encodings.h"
#include "rules/terraform/language/functions.h"
#include "rules/terraform/language/types.h"

namespace podberth::terraform {
namespace {

constexpr std::size_t kMostSteps = 3'000'000;
constexpr int kDeepestEvaluation = 400;
// What things cost, in steps. One step is one expression.
constexpr std::size_t kWeightPerStep = 4;
constexpr std::size_t kStepsPerException = 20;
constexpr std::size_t kStepsPerFile = 100;

const Scope* outermost(const Scope* scope) { return scope->outer != nullptr ? outermost(scope->outer) : scope; }

class Descent {
 public:
  explicit Descent(int& depth) : depth_(++depth) {}
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  int& depth_;
};

HclValue compareNumbers(Operation operation, const HclValue& left, const HclValue& right) {
  const double a = *left.approximation();
  const double b = *right.approximation();
  if ((left.isUnknown() || right.isUnknown()) && isNear(a, b)) return {};
  if (operation == Operation::Less || operation == Operation::GreaterOrEqual)
    return HclValue::boolean((a < b) == (operation == Operation::Less));
  return HclValue::boolean((a > b) == (operation == Operation::Greater));
}

HclValue applyOperation(Operation operation, const HclValue& left, const HclValue& right) {
  if (operation == Operation::Equal || operation == Operation::NotEqual)
    return HclValue::boolean(equal(left, right) == (operation == Operation::Equal));
  if (operation < Operation::Add) return compareNumbers(operation, left.asNumber(), right.asNumber());
  return calculate(operation, left, right);
}

// Runs it, and gives the result what the operands tell of where it comes from.
template <class Compute>
HclValue derived(const HclValues& operands, Compute compute) {
  HclValue result;
  try {
    result = compute();
  } catch (const NotKnown&) {
    result = {};
  }
  for (const HclValue& operand : operands) result.inherit(operand);
  return result;
}

}  // namespace

HclValue keyOf(const HclValue& collection, std::size_t index) {
  const HclValue& item = collection.items()[index];
  if (collection.kind() == Kind::Set) return item;
  return (collection.isMapping() ? HclValue::string(collection.keys()[index])
                                 : HclValue::number(static_cast<double>(index)))
      .at(item.origin);
}

void Evaluator::charge(std::size_t steps, Span where) {
  steps_ += steps;
  if (steps_ > kMostSteps)
    throw files_.error(where, fmt::format("evaluating this takes more than the limit of {} steps", kMostSteps));
  if (depth_ > kDeepestEvaluation)
    throw files_.error(where, fmt::format("this is nested deeper than the limit of {} levels", kDeepestEvaluation));
}

void Evaluator::chargeFor(const HclValue& value) { steps_ += value.weight() / kWeightPerStep; }

HclValue Evaluator::bounded(Span where, const std::function<HclValue()>& compute) {
  const Descent descent(depth_);
  charge(1, where);
  HclValue result;
  try {
    result = compute();
  } catch (const NotKnown&) {
    steps_ += kStepsPerException;
  } catch (const TooLarge&) {
    throw files_.error(where, fmt::format("this value is larger than the limit of {} parts, or too deep", kMostWeight));
  }
  // A known value stays where it was written. What is unknown is so at the place that uses it.
  if (result.origin.end == 0 || result.isUnknown()) result.origin = where;
  return result;
}

HclValue Evaluator::valueOf(const Expression& expression, const Scope& scope) {
  return bounded(expression.span, [&] {
    return std::visit([&](const auto& node) { return this->compute(node, scope); }, expression.node);
  });
}

std::optional<HclValue> Evaluator::attempt(const Expression& expression, const Scope& scope) {
  try {
    return valueOf(expression, scope);
  } catch (const Invalid&) {
    steps_ += kStepsPerException;
    return std::nullopt;
  }
}

HclValue Evaluator::evaluate(const Expression& expression, const Scope& scope) {
  return attempt(expression, scope).value_or(HclValue().at(expression.span));
}

HclValue Evaluator::compute(const syntax::Literal& literal, const Scope& /*scope*/) { return literal.value; }

HclValue Evaluator::compute(const syntax::Name& name, const Scope& scope) {
  if (scope.outer != nullptr) return scope.name == name.name ? scope.value : compute(name, *scope.outer);
  return scope.names ? scope.names(name.name) : HclValue();
}

HclValue Evaluator::compute(const syntax::Index& index, const Scope& scope) {
  const HclValue collection = valueOf(*index.collection, scope);
  const HclValue key = valueOf(*index.key, scope);
  chargeFor(key);
  return derived({collection, key}, [&] {
    if (collection.isUnknown()) return collection.lookup() ? collection.lookup()(key.asString()) : HclValue();
    if (collection.isMapping()) {
      const HclValue* found = collection.find(key.asString());
      require(found != nullptr);
      return *found;
    }
    require(collection.isSequence() && collection.kind() != Kind::Set);
    const std::int64_t at = key.asInteger();
    require(at >= 0 && at < std::ssize(collection.items()));
    return collection.items()[static_cast<std::size_t>(at)];
  });
}

HclValue Evaluator::compute(const syntax::Splat& splat, const Scope& scope) {
  const HclValue collection = valueOf(*splat.collection, scope);
  chargeFor(collection);
  return derived({collection}, [&] {
    if (collection.isUnknown() && !collection.lookup()) return HclValue();
    if (collection.isNull()) {
      const Kind kind = collection.type().kind;
      require(kind != Kind::List && kind != Kind::Set && kind != Kind::Tuple);
      return HclValue::sequence(Kind::Tuple, {});
    }
    HclValues items = collection.isSequence() ? collection.items() : HclValues{collection};
    for (HclValue& item : items) item = valueOf(*splat.each, scope.with(syntax::kSplatItem, item));
    if (collection.kind() != Kind::List && collection.kind() != Kind::Set)
      return HclValue::sequence(Kind::Tuple, std::move(items));
    const bool isIdentity = splat.each->as<syntax::Name>() != nullptr;
    return HclValue::sequence(Kind::List, std::move(items), isIdentity ? collection.type().parts.front() : Type());
  });
}

HclValue Evaluator::tryOrCan(const syntax::Call& call, const Scope& scope) {
  for (const ExpressionPtr& argument : call.arguments) {
    const auto value = attempt(*argument, scope);
    if (call.function == "can") return value && value->isUnknown() ? HclValue() : HclValue::boolean(value.has_value());
    if (value) return *value;
  }
  throw Invalid();
}

HclValue Evaluator::compute(const syntax::Call& call, const Scope& scope) {
  if (call.function == "try" || call.function == "can") return tryOrCan(call, scope);
  HclValues arguments;
  for (const ExpressionPtr& argument : call.arguments) chargeFor(arguments.emplace_back(valueOf(*argument, scope)));
  if (call.expandsLast) {
    const HclValues expanded = arguments.back().asSequence();
    arguments.pop_back();
    arguments.insert(arguments.end(), expanded.begin(), expanded.end());
  }
  return derived(arguments, [&] {
    const Scope& module = *outermost(&scope);
    std::optional<HclValue> result = module.functions ? module.functions(call.function, arguments) : std::nullopt;
    if (!result) result = callFileFunction(call.function, arguments, module);
    if (!result) result = callFunction(call.function, arguments);
    chargeFor(*result);
    if (mentions(call.function, "regex") || call.function == "replace") steps_ += kStepsPerFile;
    return *result;
  });
}

HclValue Evaluator::compute(const syntax::Binary& binary, const Scope& scope) {
  if (binary.operation != Operation::And && binary.operation != Operation::Or) {
    const HclValue left = valueOf(*binary.left, scope);
    const HclValue right = valueOf(*binary.right, scope);
    chargeFor(left);
    chargeFor(right);
    return derived({left, right}, [&] { return applyOperation(binary.operation, left, right); });
  }
  // Either side may settle it alone, even if the other fails.
  const bool settling = binary.operation == Operation::Or;
  bool isValid = true;
  bool isKnown = true;
  for (const ExpressionPtr& side : {binary.left, binary.right}) {
    const auto value = attempt(*side, scope);
    isValid = isValid && value;
    isKnown = isKnown && !(value && value->isUnknown());
    if (value && !value->isUnknown() && value->asBool() == settling) return HclValue::boolean(settling);
  }
  require(isValid || !isKnown);
  return isKnown ? HclValue::boolean(!settling) : HclValue();
}

HclValue Evaluator::compute(const syntax::Not& negation, const Scope& scope) {
  return HclValue::boolean(!valueOf(*negation.operand, scope).asBool());
}

Type Evaluator::typeOf(const Expression& expression, const Scope& scope) {
  if (expression.as<syntax::Template>() != nullptr) return {Kind::String};
  if (const auto* binary = expression.as<syntax::Binary>())
    return {binary->operation < Operation::Add ? Kind::Bool : Kind::Number};
  if (const auto* tuple = expression.as<syntax::Tuple>()) {
    Type type{Kind::Tuple};
    for (const ExpressionPtr& item : tuple->items) type.parts.push_back(typeOf(*item, scope));
    return type;
  }
  if (const auto value = attempt(expression, scope)) {
    chargeFor(*value);
    return value->type();
  }
  if (const auto* choice = expression.as<syntax::Conditional>())
    return unify({typeOf(*choice->ifTrue, scope), typeOf(*choice->ifFalse, scope)});
  const auto* object = expression.as<syntax::Object>();
  if (object == nullptr) return {};
  Members members;
  for (const auto& [key, value] : object->members)
    members[evaluate(*key, scope).text()] = HclValue::null(typeOf(*value, scope));
  return HclValue::mapping(Kind::Object, members).type();
}

HclValue Evaluator::compute(const syntax::Conditional& conditional, const Scope& scope) {
  const HclValue condition = valueOf(*conditional.condition, scope);
  const bool holds = condition.asBool();
  const HclValue chosen = valueOf(holds ? *conditional.ifTrue : *conditional.ifFalse, scope);
  return derived({chosen, condition}, [&] {
    // The other result matters only for its type, and a string stays one whatever that is.
    if (chosen.kind() == Kind::String || chosen.isUnknown()) return HclValue(chosen);
    chargeFor(chosen);
    return convert(chosen, unify({chosen.type(), typeOf(holds ? *conditional.ifFalse : *conditional.ifTrue, scope)}));
  });
}

HclValue Evaluator::compute(const syntax::Tuple& tuple, const Scope& scope) {
  HclValues items;
  for (const ExpressionPtr& item : tuple.items) items.push_back(valueOf(*item, scope));
  return HclValue::sequence(Kind::Tuple, std::move(items));
}

HclValue Evaluator::compute(const syntax::Object& object, const Scope& scope) {
  Members members;
  for (const auto& [key, value] : object.members) {
    const HclValue name = valueOf(*key, scope);
    chargeFor(name);
    members[name.asString()] = valueOf(*value, scope);
  }
  return HclValue::mapping(Kind::Object, members);
}

HclValue Evaluator::compute(const syntax::For& loop, const Scope& scope) {
  const HclValue collection = valueOf(*loop.collection, scope);
  if (collection.isUnknown()) return {};
  require(collection.isCollection());
  HclValues items;
  std::map<std::string, HclValues> groups;
  for (std::size_t i = 0; i < collection.items().size(); ++i) {
    HclValue item = collection.items()[i];
    item.inherit(collection);
    const Scope withKey = scope.with(loop.keyName, loop.keyName.empty() ? HclValue() : keyOf(collection, i));
    chargeFor(withKey.value);
    const Scope inner = withKey.with(loop.valueName, std::move(item));
    if (loop.condition && !valueOf(*loop.condition, inner).asBool()) continue;
    const HclValue key = loop.key ? valueOf(*loop.key, inner) : HclValue();
    chargeFor(key);
    (loop.key ? groups[key.asString()] : items).push_back(valueOf(*loop.value, inner));
  }
  if (loop.joins) {
    TextBuilder text;
    for (const HclValue& item : items) text.add(item);
    return text.finish();
  }
  if (!loop.key) return HclValue::sequence(Kind::Tuple, std::move(items));
  Members members;
  for (auto& [key, group] : groups) {
    require(loop.groups || group.size() == 1);
    members[key] = loop.groups ? HclValue::sequence(Kind::Tuple, std::move(group)) : group.front();
  }
  return HclValue::mapping(Kind::Object, members);
}

HclValue Evaluator::compute(const syntax::Template& text, const Scope& scope) {
  HclValues parts;
  for (const ExpressionPtr& part : text.parts) chargeFor(parts.emplace_back(valueOf(*part, scope)));
  return derived(parts, [&] {
    TextBuilder joined;
    for (const HclValue& part : parts) joined.add(part);
    return joined.finish();
  });
}

std::string Evaluator::resolve(const std::string& path) const {
  if (path.starts_with(kWorkingFolder)) return joinPath("", path.substr(kWorkingFolder.size()));
  if (path.starts_with('/') || path.starts_with('~') || contains(path, '\0')) throw NotKnown();
  return joinPath(folder_, path);
}

void Evaluator::findFiles(const std::string& root, const std::string& below, int levels, Strings& found) {
  for (const std::string& name : files_.list(joinPath(root, below))) {
    steps_ += kStepsPerFile;
    if (steps_ > kMostSteps) return;
    const std::string path = joinPath(below, name);
    if (files_.list(joinPath(root, path)).empty()) {
      found.push_back(path);
    } else if (levels > 0) {
      findFiles(root, path, levels - 1, found);
    }
  }
}

std::optional<HclValue> Evaluator::callFileFunction(const std::string& function, const HclValues& arguments,
                                                    const Scope& scope) {
  if (function != "file" && function != "fileexists" && function != "fileset" && function != "templatefile")
    return std::nullopt;
  require(arguments.size() == (function == "file" || function == "fileexists" ? 1 : 2));
  steps_ += kStepsPerFile;
  const std::string path = resolve(arguments[0].asString());
  // What is missing from a checkout may be there when Terraform runs.
  if (files_.list(function == "fileset" ? path : folderOf(path)).empty()) return HclValue();
  if (function == "fileexists") return HclValue::boolean(files_.exists(path));
  if (function == "fileset") {
    constexpr int kDeepestFolder = 12;
    const std::string glob = joinPath("", arguments[1].asString());
    if (glob.find_first_of("{\\") != std::string::npos || glob.starts_with("..")) return HclValue();
    Strings found;
    findFiles(path, "", mentions(glob, "**") ? kDeepestFolder : static_cast<int>(std::ranges::count(glob, '/')), found);
    charge(0, arguments[1].origin);
    try {
      const Pattern pattern = Pattern::fromGlob("/" + glob);
      std::erase_if(found, [&](const std::string& file) { return !pattern.matches(file); });
    } catch (const std::invalid_argument&) {
      return HclValue();
    }
    std::ranges::sort(found);
    return HclValue::listOf(found, Kind::Set);
  }
  const FileSet::File* file = nullptr;
  try {
    file = &files_.open(path);
  } catch (const InputError&) {
    return HclValue();
  }
  if (function == "file") return HclValue::verbatim(std::string(file->source->text), file->span());
  if (arguments[1].isUnknown()) return HclValue();
  require(arguments[1].isMapping());
  ExpressionPtr& parsed = templates_[path];
  if (!parsed) parsed = parseTemplate(files_, *file);
  const auto variable = [&](const std::string& name) {
    const HclValue* given = arguments[1].find(name);
    return given != nullptr ? *given : HclValue();
  };
  return valueOf(*parsed, {variable, scope.functions});
}

void Evaluator::expandDynamic(const Block& block, const Scope& scope, HclValues& into) {
  const Expression* forEach = block.argument("for_each");
  const Block* content = block.block("content");
  const HclValue collection = forEach != nullptr ? evaluate(*forEach, scope) : HclValue().at(block.header);
  if (!collection.isCollection() || content == nullptr) {
    if (!collection.isNull()) into.push_back(HclValue().at(collection.origin));
    return;
  }
  const Expression* iterator = block.argument("iterator");
  const std::string name = iterator != nullptr ? dottedName(*iterator) : block.labels.front();
  for (std::size_t i = 0; i < collection.items().size(); ++i) {
    const HclValue& item = collection.items()[i];
    const HclValue each = HclValue::mapping(Kind::Object, {{"key", keyOf(collection, i)}, {"value", item}});
    // An item that is an object spells the block out, so findings point there.
    into.push_back(evaluateBody(*content, scope.with(name, each)).at(item.isMapping() ? item.origin : block.header));
  }
}

HclValue Evaluator::evaluateBody(const Block& block, const Scope& scope) {
  static const StringViews kMeta{"for_each", "depends_on", "provider", "providers", "lifecycle", "provisioner"};
  return bounded(block.header, [&] {
    Members members;
    for (const auto& [name, expression] : block.arguments) {
      if (!contains(kMeta, name)) members[name] = evaluate(*expression, scope);
    }
    std::map<std::string, HclValues> nested;
    for (const Block& one : block.blocks) {
      if (one.type == "dynamic" && !one.labels.empty()) {
        expandDynamic(one, scope, nested[one.labels.front()]);
      } else if (!contains(kMeta, one.type)) {
        nested[one.type].push_back(evaluateBody(one, scope));
      }
    }
    for (const auto& [name, items] : nested) {
      if (!items.empty()) members[name] = HclValue::sequence(Kind::Tuple, items).at(items.front().origin);
    }
    return HclValue::mapping(Kind::Object, members);
  });
}

HclValues Evaluator::documentsIn(const HclValue& text) {
  HclValues documents = decodeManifests(text);
  charge(text.weight(), text.origin);
  for (const HclValue& document : documents) charge(document.weight(), text.origin);
  return documents;
}

Type Evaluator::evaluateType(const Expression& expression) {
  static const std::map<std::string, Kind> kKinds{
      {"bool", Kind::Bool}, {"number", Kind::Number}, {"string", Kind::String}, {"tuple", Kind::Tuple},
      {"list", Kind::List}, {"set", Kind::Set},       {"object", Kind::Object}, {"map", Kind::Map}};
  charge(1, expression.span);
  const auto* call = expression.as<syntax::Call>();
  const Expression* inner = call != nullptr && !call->arguments.empty() ? call->arguments.front().get() : nullptr;
  if (inner != nullptr && call->function == "optional") {
    Type type = evaluateType(*inner);
    type.fallback = std::make_shared<const HclValue>(call->arguments.size() > 1 ? evaluate(*call->arguments[1], {})
                                                                                : HclValue::null());
    return type;
  }
  const auto kind = kKinds.find(call != nullptr ? call->function : dottedName(expression));
  if (kind == kKinds.end()) return {};
  Type type{kind->second};
  if (type.kind == Kind::List || type.kind == Kind::Set || type.kind == Kind::Map) {
    type.parts.push_back(inner != nullptr ? evaluateType(*inner) : Type());
  } else if (type.kind == Kind::Tuple) {
    if (inner == nullptr || inner->as<syntax::Tuple>() == nullptr) return {};
    for (const ExpressionPtr& item : inner->as<syntax::Tuple>()->items) type.parts.push_back(evaluateType(*item));
  } else if (type.kind == Kind::Object) {
    if (inner == nullptr || inner->as<syntax::Object>() == nullptr) return {};
    std::map<std::string, Type> sorted;
    for (const auto& [key, part] : inner->as<syntax::Object>()->members) sorted[dottedName(*key)] = evaluateType(*part);
    for (auto& [key, part] : sorted) {
      type.keys.push_back(key);
      type.parts.push_back(std::move(part));
    }
  }
  return type;
}

}  // namespace podberth::terraform
