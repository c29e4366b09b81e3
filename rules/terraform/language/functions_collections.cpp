#include <set>

#include "rules/terraform/language/functions.h"
#include "rules/terraform/language/types.h"

namespace podberth::terraform {
namespace {

HclValue known(const HclValue& value) {
  if (value.isUnknown()) throw NotKnown();
  return value;
}

Type elementType(const HclValue& collection) {
  return collection.kind() == Kind::Tuple || collection.kind() == Kind::Object ? Type()
                                                                               : collection.type().parts.front();
}

// A tuple for a tuple or an object, and a list for the rest.
HclValue sequenceLike(const HclValue& collection, HclValues items) {
  const bool isTuple = collection.kind() == Kind::Tuple || collection.kind() == Kind::Object;
  return HclValue::sequence(isTuple ? Kind::Tuple : Kind::List, std::move(items), elementType(collection));
}

HclValue asList(const HclValue& value, Type element = {}) {
  require(!value.isNull());
  return known(convert(value, {Kind::List, {std::move(element)}}));
}

const HclValues& ordered(const HclValue& value) {
  require(value.kind() != Kind::Set);
  return value.asSequence();
}

HclValue lengthOf(const HclValues& a) {
  const auto isAscii = [](char c) { return (c & 0x80) == 0 && c != '\r'; };
  if (a[0].isUnknown() || !std::ranges::all_of(a[0].text(), isAscii)) return {};
  require(a[0].isCollection() || a[0].kind() == Kind::String);
  return HclValue::number(static_cast<double>(a[0].items().size() + a[0].text().size()));
}

HclValue allOrAny(const HclValue& list, bool settling) {
  bool isKnown = true;
  const HclValue booleans = asList(list, {Kind::Bool});
  for (const HclValue& item : booleans.items()) {
    isKnown = isKnown && !item.isUnknown();
    if (!item.isUnknown() && (item.text() == "true") == settling) return HclValue::boolean(settling);
  }
  return isKnown ? HclValue::boolean(!settling) : HclValue();
}

HclValue chunkList(const HclValues& a) {
  const HclValue list = asList(a[0]);
  const HclValues& items = list.items();
  require(a[1].asInteger() >= 0);
  const std::int64_t size = a[1].asInteger() == 0 ? std::ssize(items) : a[1].asInteger();
  HclValues chunks;
  for (std::int64_t at = 0; at < std::ssize(items); at += size)
    chunks.push_back(sequenceLike(list, {items.begin() + at, items.begin() + std::min(at + size, std::ssize(items))}));
  return HclValue::sequence(Kind::List, std::move(chunks), list.type());
}

HclValue coalesce(const HclValues& a) {
  const Type type = commonType(a);
  for (const HclValue& one : a) {
    if (!one.isNull() && (one.kind() != Kind::String || !one.text().empty())) return convert(one, type);
  }
  throw Invalid();
}

HclValue coalesceList(const HclValues& a) {
  for (const HclValue& one : a)
    require(one.kind() <= Kind::Null || one.kind() == Kind::Tuple || one.kind() == Kind::List);
  for (const HclValue& one : a) {
    if (!known(one).items().empty()) return one;
  }
  throw Invalid();
}

HclValue compact(const HclValues& a) {
  HclValues items = asList(a[0], {Kind::String}).items();
  std::erase_if(items, [](const HclValue& item) { return known(item).text().empty(); });
  return HclValue::sequence(Kind::List, std::move(items), {Kind::String});
}

HclValue concat(const HclValues& a) {
  HclValues items;
  std::size_t weight = 0;
  for (const HclValue& one : a) {
    addWeight(one, weight);
    items.insert(items.end(), ordered(one).begin(), one.items().end());
  }
  const HclValue all = HclValue::sequence(Kind::Tuple, std::move(items));
  const bool areLists = std::ranges::all_of(a, [](const HclValue& one) { return one.kind() == Kind::List; });
  return areLists ? convert(all, commonType(a)) : all;
}

HclValue containsItem(const HclValues& a) {
  require(!a[1].isNull());
  bool isKnown = true;
  for (const HclValue& item : a[0].asSequence()) {
    isKnown = isKnown && !item.isUnknown();
    if (!item.isUnknown() && equal(item, a[1])) return HclValue::boolean(true);
  }
  return isKnown ? HclValue::boolean(false) : HclValue();
}

HclValue distinct(const HclValues& a) {
  const HclValue list = asList(a[0]);
  std::set<std::string> seen;
  HclValues items;
  for (const HclValue& item : list.items()) {
    if (seen.insert(fingerprint(item)).second) items.push_back(item);
  }
  return sequenceLike(list, std::move(items));
}

HclValue element(const HclValues& a) {
  const std::int64_t size = std::ssize(ordered(a[0]));
  require(size > 0);
  return a[0].items()[static_cast<std::size_t>(((a[1].asInteger() % size) + size) % size)];
}

void flattenInto(const HclValue& sequence, HclValues& items) {
  for (const HclValue& item : sequence.asSequence()) {
    // An unknown item may be a list, unless it is a text or a resource.
    const bool mayBeList = item.isUnknown() && item.text().empty() && !item.lookup();
    if (item.isSequence() || mayBeList) {
      flattenInto(item, items);
    } else {
      items.push_back(item);
    }
  }
}

HclValue flatten(const HclValues& a) {
  HclValues items;
  flattenInto(a[0], items);
  return HclValue::sequence(Kind::Tuple, std::move(items));
}

HclValue indexOf(const HclValues& a) {
  const auto found = std::ranges::find_if(ordered(a[0]), [&](const HclValue& item) { return equal(item, a[1]); });
  require(found != a[0].items().end() && !a[1].isNull());
  return HclValue::number(static_cast<double>(found - a[0].items().begin()));
}

HclValue keysOf(const HclValues& a) {
  require(known(a[0]).isMapping());
  return HclValue::listOf(a[0].keys(), a[0].kind() == Kind::Map ? Kind::List : Kind::Tuple);
}

HclValue lookUp(const HclValues& a) {
  if (a[0].lookup()) return a[0].lookup()(a[1].asString());
  require(known(a[0]).isMapping());
  const HclValue fallback = a.size() > 2 ? convert(a[2], elementType(a[0])) : HclValue();
  const HclValue* found = a[0].find(a[1].asString());
  require(found != nullptr || a.size() > 2);
  return found != nullptr ? *found : fallback;
}

HclValue merge(const HclValues& a) {
  Members all;
  for (const HclValue& one : a) {
    for (auto& [key, value] : one.isNull() ? Members() : one.asMembers()) all[key] = std::move(value);
  }
  const Type first = a.empty() ? Type() : a[0].type();
  const bool isMap =
      first.kind == Kind::Map && std::ranges::all_of(a, [&](const HclValue& one) { return one.type() == first; });
  return HclValue::mapping(isMap ? Kind::Map : Kind::Object, all, isMap ? first.parts.front() : Type());
}

HclValue oneOf(const HclValues& a) {
  require(a[0].asSequence().size() <= 1);
  return a[0].items().empty() ? HclValue::null(elementType(a[0])) : a[0].items().front();
}

// Keeps the items for which `keeps` holds, given in how many of the sets they are and whether in the first.
HclValue combineSets(const HclValues& a, bool (*keeps)(std::size_t count, std::size_t sets, bool isInFirst)) {
  HclValues sets;
  for (const HclValue& one : a) {
    require(!one.isNull());
    sets.push_back(known(convert(one, {Kind::Set, {Type()}})));
  }
  const Type type = commonType(sets);
  struct Seen {
    HclValue item;
    bool isInFirst;
    std::size_t count = 0;
  };
  std::map<std::string, Seen> seen;
  for (HclValue& set : sets) {
    set = convert(set, type);
    for (const HclValue& item : set.asSequence())
      ++seen.try_emplace(fingerprint(item), Seen{item, &set == sets.data()}).first->second.count;
  }
  HclValues kept;
  for (const auto& [key, one] : seen) {
    if (keeps(one.count, sets.size(), one.isInFirst)) kept.push_back(one.item);
  }
  return makeSet(kept, type.parts.front());
}

HclValue setProduct(const HclValues& a) {
  std::vector<HclValues> rows(1);
  Type row{Kind::Tuple};
  for (const HclValue& one : a) {
    const HclValue list = asList(one);
    if (rows.size() * list.items().size() * a.size() > kMostWeight) throw TooLarge();
    row.parts.push_back(elementType(list));
    std::vector<HclValues> longer;
    for (const HclValues& start : rows) {
      for (const HclValue& item : list.items()) longer.emplace_back(start).push_back(item);
    }
    rows = std::move(longer);
  }
  HclValues items;
  for (HclValues& one : rows) items.push_back(HclValue::sequence(Kind::Tuple, std::move(one)));
  const HclValue list = HclValue::sequence(Kind::List, std::move(items), row);
  const bool isSet = std::ranges::any_of(a, [](const HclValue& one) { return one.kind() == Kind::Set; });
  return isSet ? makeSet(list.items(), row) : list;
}

HclValue slice(const HclValues& a) {
  const HclValues& items = ordered(a[0]);
  const std::int64_t begin = a[1].asInteger();
  const std::int64_t end = a[2].asInteger();
  require(begin >= 0 && begin <= end && end <= std::ssize(items));
  return sequenceLike(a[0], {items.begin() + begin, items.begin() + end});
}

HclValue sorted(const HclValues& a) {
  HclValues items = asList(a[0], {Kind::String}).items();
  for (const HclValue& item : items) item.asString();
  std::ranges::sort(items, {}, &HclValue::text);
  return HclValue::sequence(Kind::List, std::move(items), {Kind::String});
}

HclValue transpose(const HclValues& a) {
  std::map<std::string, Strings> keys;
  for (const auto& [key, list] : a[0].asMembers()) {
    if (list.items().size() * (key.size() / kBytesPerWeight) > kMostWeight) throw TooLarge();
    for (const HclValue& item : list.asSequence()) keys[item.asString()].push_back(key);
  }
  Members members;
  for (const auto& [key, list] : keys) members[key] = HclValue::listOf(list);
  return HclValue::mapping(Kind::Map, members, {Kind::List, {{Kind::String}}});
}

HclValue valuesOf(const HclValues& a) {
  require(known(a[0]).isMapping());
  return sequenceLike(a[0], a[0].items());
}

HclValue zipMap(const HclValues& a) {
  require(a[0].asSequence().size() == ordered(a[1]).size());
  Members members;
  for (std::size_t i = 0; i < a[0].items().size(); ++i) members[a[0].items()[i].asString()] = a[1].items()[i];
  return HclValue::mapping(a[1].kind() == Kind::List ? Kind::Map : Kind::Object, members, elementType(a[1]));
}

bool inAny(std::size_t /*count*/, std::size_t /*sets*/, bool /*isInFirst*/) { return true; }
bool inAll(std::size_t count, std::size_t sets, bool /*isInFirst*/) { return count == sets; }
bool onlyInFirst(std::size_t count, std::size_t /*sets*/, bool isInFirst) { return isInFirst && count == 1; }

}  // namespace

const Functions& collectionFunctions() {
  using A = const HclValues&;
  static const Functions kFunctions{
      {"alltrue", {1, 1, [](A a) { return allOrAny(a[0], false); }}},
      {"anytrue", {1, 1, [](A a) { return allOrAny(a[0], true); }}},
      {"chunklist", {2, 2, chunkList}},
      {"coalesce", {1, kAnyNumber, coalesce}},
      {"coalescelist", {1, kAnyNumber, coalesceList}},
      {"compact", {1, 1, compact}},
      {"concat", {1, kAnyNumber, concat}},
      {"contains", {2, 2, containsItem}},
      {"distinct", {1, 1, distinct}},
      {"element", {2, 2, element}},
      {"flatten", {1, 1, flatten}},
      {"index", {2, 2, indexOf}},
      {"keys", {1, 1, keysOf}},
      {"length", {1, 1, lengthOf}},
      {"lookup", {2, 3, lookUp}},
      {"merge", {0, kAnyNumber, merge}},
      {"one", {1, 1, oneOf}},
      {"reverse", {1, 1, [](A a) { return sequenceLike(a[0], {a[0].asSequence().rbegin(), a[0].items().rend()}); }}},
      {"setintersection", {1, kAnyNumber, [](A a) { return combineSets(a, inAll); }}},
      {"setproduct", {2, kAnyNumber, setProduct}},
      {"setsubtract", {2, 2, [](A a) { return combineSets(a, onlyInFirst); }}},
      {"setunion", {1, kAnyNumber, [](A a) { return combineSets(a, inAny); }}},
      {"slice", {3, 3, slice}},
      {"sort", {1, 1, sorted}},
      {"transpose", {1, 1, transpose}},
      {"values", {1, 1, valuesOf}},
      {"zipmap", {2, 2, zipMap}},
  };
  return kFunctions;
}

}  // namespace podberth::terraform
