#include "rules/terraform/language/types.h"

#include <tuple>

#include "rules/document/write.h"

namespace podberth::terraform {
namespace {

// It also gives collections the order that they have in a set.
void appendFingerprint(const HclValue& value, std::string& out) {
  if (value.isUnknown()) throw NotKnown();
  if (value.isNull()) out += '~';
  if (value.kind() == Kind::String) {
    appendJsonString(out, value.text());
  } else {
    out += value.text();
  }
  if (!value.isCollection()) return;
  out += '[';
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    if (value.isMapping()) appendJsonString(out, value.keys()[i]);
    appendFingerprint(value.items()[i], out);
    out += ';';
  }
  out += value.isMapping() ? '}' : ']';
}

bool hasSameContents(const HclValue& left, const HclValue& right) {
  if (left.isUnknown() || right.isUnknown()) throw NotKnown();
  return left.kind() == right.kind() && left.text() == right.text() && left.keys() == right.keys() &&
         std::ranges::equal(left.items(), right.items(), hasSameContents);
}

Type withoutDefaults(Type type) {
  type.fallback.reset();
  for (Type& part : type.parts) part = withoutDefaults(std::move(part));
  return type;
}

bool holdsAny(const Type& type) { return type.kind == Kind::Unknown || std::ranges::any_of(type.parts, holdsAny); }

HclValue convertCollection(const HclValue& value, const Type& type) {
  require(type.kind == Kind::Map ? value.isMapping() : value.isSequence());
  Type element = type.parts.front();
  HclValues items;
  std::size_t weight = 0;
  for (const HclValue& item : value.items()) addWeight(items.emplace_back(convert(item, element)), weight);
  if (holdsAny(element) && !items.empty()) {
    element = commonType(items);
    weight = 0;
    for (HclValue& item : items) addWeight(item = convert(item, element), weight);
  } else if (element.kind == Kind::Unknown && !value.type().parts.empty()) {
    element = value.type().parts.front();
  }
  if (type.kind == Kind::Set) return makeSet(items, std::move(element));
  if (type.kind == Kind::List) return HclValue::sequence(Kind::List, std::move(items), std::move(element));
  Members members;
  for (std::size_t i = 0; i < items.size(); ++i) members[value.keys()[i]] = items[i];
  return HclValue::mapping(Kind::Map, members, std::move(element));
}

HclValue convertObject(const HclValue& value, const Type& type) {
  require(value.isMapping());
  Members members;
  for (std::size_t i = 0; i < type.keys.size(); ++i) {
    const Type& part = type.parts[i];
    const HclValue* given = value.find(type.keys[i]);
    require(given != nullptr || part.fallback);
    members[type.keys[i]] =
        convert(given == nullptr || (given->isNull() && part.fallback) ? *part.fallback : *given, part);
  }
  return HclValue::mapping(Kind::Object, members);
}

HclValue convertKnown(const HclValue& value, const Type& type) {
  if (value.isNull()) return HclValue::null(withoutDefaults(type));
  switch (type.kind) {
    case Kind::Bool: return HclValue::boolean(value.asBool());
    case Kind::Number: return value.asNumber();
    case Kind::String: return value.kind() == Kind::String ? value : HclValue::string(value.asString());
    case Kind::Object: return convertObject(value, type);
    case Kind::Tuple: break;
    default: return convertCollection(value, type);
  }
  require(value.asSequence().size() == type.parts.size());
  HclValues items;
  for (const HclValue& item : value.items()) items.push_back(convert(item, type.parts[items.size()]));
  return HclValue::sequence(Kind::Tuple, std::move(items));
}

}  // namespace

Type unify(const std::vector<Type>& types) {
  std::vector<const Type*> known;
  for (const Type& type : types) {
    if (type.kind != Kind::Unknown) known.push_back(&type);
  }
  if (known.empty()) return {};
  const Type& first = *known.front();
  const auto count = [&](auto... kinds) { return (std::ranges::count(known, kinds, &Type::kind) + ...); };
  const auto areAll = [&](auto... kinds) { return count(kinds...) == std::ssize(known); };
  if (areAll(Kind::Bool) || areAll(Kind::Number)) return {first.kind};
  if (areAll(Kind::Bool, Kind::Number, Kind::String) && count(Kind::String) > 0) return {Kind::String};

  const auto hasSameShape = [&](const Type* type) {
    return type->keys == first.keys && type->parts.size() == first.parts.size();
  };
  if ((areAll(Kind::Tuple) || areAll(Kind::Object)) && std::ranges::all_of(known, hasSameShape)) {
    Type made{.kind = first.kind, .keys = first.keys};
    for (std::size_t i = 0; i < first.parts.size(); ++i) {
      std::vector<Type> column;
      column.reserve(known.size());
      for (const Type* type : known) column.push_back(type->parts[i]);
      made.parts.push_back(unify(column));
    }
    return made;
  }
  std::vector<Type> elements;
  for (const Type* type : known) elements.insert(elements.end(), type->parts.begin(), type->parts.end());
  if (areAll(Kind::Object, Kind::Map)) return {Kind::Map, {unify(elements)}};
  if (!areAll(Kind::Tuple, Kind::List, Kind::Set)) throw NotKnown();
  Type made{count(Kind::Set) > 0 && count(Kind::List) == 0 ? Kind::Set : Kind::List, {unify(elements)}};
  // Where a set meets another kind, Terraform takes the type of one of them as it is.
  const auto isIt = [&](const Type* type) { return *type == made || (type->kind == made.kind && holdsAny(*type)); };
  if (count(Kind::Set) > 0 && !areAll(Kind::Set) && std::ranges::none_of(known, isIt)) throw NotKnown();
  return made;
}

Type commonType(const HclValues& values) {
  std::vector<Type> types;
  for (const HclValue& value : values) types.push_back(value.type());
  return unify(types);
}

HclValue convert(const HclValue& value, const Type& type) {
  if (value.isUnknown() || type.kind == Kind::Unknown) return value;
  try {
    HclValue converted = convertKnown(value, type);
    converted.inherit(value);
    return converted.at(value.origin);
  } catch (const NotKnown&) {
    return HclValue().at(value.origin);
  }
}

std::string fingerprint(const HclValue& value) {
  std::string made;
  appendFingerprint(value, made);
  return made;
}

bool equal(const HclValue& left, const HclValue& right) {
  return hasSameContents(left, right) && (!left.isCollection() || left.type() == right.type());
}

HclValue makeSet(const HclValues& items, Type element) {
  std::map<std::tuple<bool, double, std::string>, HclValue> sorted;
  for (const HclValue& item : items) {
    std::string key = item.kind() == Kind::String ? item.text() : fingerprint(item);
    sorted.try_emplace({item.isNull(), item.approximation().value_or(0), std::move(key)}, item);
  }
  HclValues distinct;
  for (const auto& [key, item] : sorted) distinct.push_back(item);
  return HclValue::sequence(Kind::Set, std::move(distinct), std::move(element));
}

}  // namespace podberth::terraform
