#include "rules/model/reader/pod_draft.h"

#include <algorithm>

#include "rules/model/pod.h"
#include "rules/model/primitives/pattern.h"

namespace podberth {
namespace {

bool isAmountForPod(const Value& amount) {
  return !amount.isCollection() && (amount.key == kCpu || amount.key == kMemory || amount.key == "ephemeral-storage" ||
                                    mentions(amount.key, "/"));
}

// A claim has `resources` too, and so have many things outside Kubernetes.
bool sizesContainer(const Value& resources) {
  return std::ranges::any_of(resources["requests"].members(), isAmountForPod) ||
         std::ranges::any_of(resources["limits"].members(), isAmountForPod);
}

// Some charts have a `nodeSelector` with a layout of their own.
bool isPlainLabelMap(const Value& value) {
  return value.isMap() && !value.has("enabled") && !value.has("key") &&
         std::ranges::none_of(value.children, &Value::isCollection);
}

// Written as null, by which a later layer takes a setting away.
bool isUnset(const Field& field) { return field->isNull() && !field->key.empty(); }

}  // namespace

bool PodDraft::isOwnField(const Value& member) {
  static const StringViews kKeys{"nodeSelector", "tolerations", "affinity", "nodeAffinity"};
  return contains(kKeys, member.key) || (member.key == "resources" && sizesContainer(member)) ||
         (member.isList() && (member.key == "containers" || member.key == "initContainers"));
}

PodDraft::Sizes& PodDraft::sizesOf(const std::string& name, bool isInit) {
  const auto [entry, isNew] = numbers_.try_emplace(name, containers_.size());
  return isNew ? containers_.emplace_back(Sizes{name, isInit}) : containers_[entry->second];
}

void PodDraft::setAmount(const std::string& container, bool isRequest, const std::string& resource,
                         const Field& amount) {
  static const Pattern kDecimalBytes("[0-9.]+[KMGT]");
  if (amount->isCollection() || (amount->text.empty() && !isUnset(amount))) return;
  Sizes& sizes = sizesOf(container);
  Entries& entries = isRequest ? sizes.requests : sizes.limits;
  if (isUnset(amount)) {
    entries.erase(resource);
    return;
  }
  const bool isBinary = binaryUnits && resource == kMemory && kDecimalBytes.matches(amount->text);
  entries[resource] = {isBinary ? Value(amount->text + "i") : *amount, amount.path()};
  if (isRequest || sizes.from.isRoot()) sizes.from = amount.path();
}

void PodDraft::addResources(const Field& resources, const std::string& container, bool isInit) {
  if (!sizesContainer(*resources)) return;
  sizesOf(container, isInit);
  set(PodSpelling::Setting::Requests, resources["requests"], container);
  set(PodSpelling::Setting::Limits, resources["limits"], container);
  sizesOf(container).from = resources.path();
}

void PodDraft::addLabels(const Field& labels) {
  if (labels->isString() && isPlaceholder(labels->text)) {
    isPlacedLater_ = true;
  } else if (labels->isString() && mentions(labels->text, "=")) {
    for (const std::string_view label : split(labels->text, ',')) {
      const StringViews parts = split(label, '=');
      if (parts.size() == 2) nodeSelector_[std::string(trim(parts[0]))] = {trim(parts[1]), labels.path()};
    }
    nodeSelectorFrom_ = labels.path();
  } else if (isPlainLabelMap(*labels) && !labels->isEmpty()) {
    for (const Field& label : labels.members()) {
      nodeSelector_[label->key] = {*label, label.path()};
      if (!label) nodeSelector_.erase(label->key);
    }
    nodeSelectorFrom_ = labels->children.size() == 1 ? labels.members().front().path() : labels.path();
  }
}

void PodDraft::addItems(const Field& items, List& list) {
  if (items->isString() && isPlaceholder(items->text)) isPlacedLater_ = true;
  for (const Field& item : items->isList() ? items.items() : items.members()) {
    if (item->isString() && isPlaceholder(item->text)) isPlacedLater_ = true;
    if (!item->isMap() || item->isEmpty()) continue;
    list.items.push_back({*item, items.path().isRoot() ? Path() : item.path()});
    if (!items.path().isRoot()) list.from = items.path();
  }
}

void PodDraft::set(PodSpelling::Setting setting, const Field& field, const std::string& container) {
  using Setting = PodSpelling::Setting;
  switch (setting) {
    case Setting::CpuRequest:
    case Setting::CpuLimit: setAmount(container, setting == Setting::CpuRequest, "cpu", field); break;
    case Setting::MemoryRequest:
    case Setting::MemoryLimit: setAmount(container, setting == Setting::MemoryRequest, "memory", field); break;
    case Setting::Requests:
    case Setting::Limits:
      for (const Field& amount : field.members())
        setAmount(container, setting == Setting::Requests, amount->key, amount);
      break;
    case Setting::NodeSelector: addLabels(field); break;
    case Setting::Tolerations: addItems(field, tolerations_); break;
    case Setting::NodeSelectorTerms: addItems(field, terms_); break;
    case Setting::PodSpec: addPodSpec(field); break;
  }
}

void PodDraft::replace(PodSpelling::Setting setting, const Field& field) {
  if (setting == PodSpelling::Setting::Tolerations) tolerations_ = {};
  if (setting == PodSpelling::Setting::NodeSelectorTerms) terms_ = {};
  if (setting == PodSpelling::Setting::NodeSelector && field->isEmpty()) nodeSelector_.clear();
  set(setting, field);
}

void PodDraft::addPodSpec(const Field& spec) {
  if (std::ranges::none_of(spec->members(), isOwnField)) return;
  addLabels(spec["nodeSelector"]);
  addItems(spec["tolerations"], tolerations_);
  // Affinity to other pods is left out, since the labels of these pods are unknown.
  const Field affinity = spec["affinity"];
  if (mentions(affinity->text, "nodeAffinity") && affinity->isString()) isPlacedLater_ = true;
  const Field nodeAffinity = affinity->has("nodeAffinity") ? affinity["nodeAffinity"] : spec["nodeAffinity"];
  addItems(nodeAffinity[kRequired]["nodeSelectorTerms"], terms_);
  addItems(nodeAffinity[kPreferred], preferences_);
  addResources(spec["resources"], "", false);
  for (const char* key : {"initContainers", "containers"}) {
    for (const Field& container : spec[key].items()) {
      const std::string& name = (*container)["name"].text;
      addResources(container["resources"], name.empty() ? key + ("-" + container.path().steps().back()) : name,
                   key != std::string_view("containers"));
    }
  }
}

void PodDraft::addTerm(const Labels& labels, const Path& from) {
  Value expressions = Value::list();
  for (const auto& [key, value] : labels)
    expressions.append(Value::map({{"key", key}, {"operator", "In"}, {"values", Value::list({value})}}));
  terms_.items.push_back({Value::map({{"matchExpressions", expressions}}), from});
  if (terms_.from.isRoot()) terms_.from = from;
}

void PodDraft::inheritPlacement(const PodDraft& outer) {
  if (nodeSelector_.empty()) {
    nodeSelector_ = outer.nodeSelector_;
    nodeSelectorFrom_ = outer.nodeSelectorFrom_;
  }
  for (const auto list : {&PodDraft::tolerations_, &PodDraft::terms_, &PodDraft::preferences_}) {
    if ((this->*list).items.empty()) this->*list = outer.*list;
  }
  isPlacedLater_ = isPlacedLater_ || outer.isPlacedLater_;
}

bool PodDraft::hasPlacement() const {
  return isPlacedLater_ || !nodeSelector_.empty() || !tolerations_.items.empty() || !terms_.items.empty() ||
         !preferences_.items.empty();
}

bool PodDraft::saysAnything() const {
  const auto isSaid = [](const Written& one) { return !one.from.isRoot() && !holdsPlaceholder(one.value); };
  const auto hasSaid = [&](const Entries& entries) {
    return std::ranges::any_of(entries, isSaid, &Entries::value_type::second);
  };
  return hasSaid(nodeSelector_) || std::ranges::any_of(tolerations_.items, isSaid) ||
         std::ranges::any_of(terms_.items, isSaid) || std::ranges::any_of(preferences_.items, isSaid) ||
         std::ranges::any_of(containers_,
                             [&](const Sizes& one) { return hasSaid(one.requests) || hasSaid(one.limits); });
}

Value PodDraft::spec(FieldOrigins& origins) const {
  const auto note = [&](const Path& path, const Path& from) {
    if (!from.isRoot()) origins[path] = from;
  };
  const auto mapOf = [&](const Entries& entries, const Path& path) {
    Value map = Value::map();
    for (const auto& [key, written] : entries) {
      map.children.emplace_back(written.value).key = key;
      note(path / key, written.from);
    }
    return map;
  };
  const auto listOf = [&](const List& list, const Path& path) {
    Value items = Value::list();
    for (const Written& item : list.items) {
      note(path / items.children.size(), item.from);
      items.append(item.value);
    }
    return items;
  };

  const Path top = Path() / "spec";
  Value spec = Value::map({{"initContainers", Value::list()}, {"containers", Value::list()}});
  for (const Sizes& sizes : containers_) {
    Value& list = *spec.find(sizes.isInit ? "initContainers" : "containers");
    const Path path = top / list.key / list.children.size() / "resources";
    const Value resources = Value::map(
        {{"requests", mapOf(sizes.requests, path / "requests")}, {"limits", mapOf(sizes.limits, path / "limits")}});
    list.append(Value::map({{"name", sizes.name.empty() ? "main" : sizes.name}, {"resources", resources}}));
    note(path, sizes.from);
  }
  if (!nodeSelector_.empty()) spec.set("nodeSelector", mapOf(nodeSelector_, top / "nodeSelector"));
  note(top / "nodeSelector", nodeSelectorFrom_);
  if (!tolerations_.items.empty()) spec.set("tolerations", listOf(tolerations_, top / "tolerations"));
  if (isPlacedLater_) spec.set("tolerations", "${UNKNOWN}");
  note(top / "tolerations", tolerations_.from);

  const Path path = top / "affinity" / "nodeAffinity";
  Value affinity = Value::map();
  if (!terms_.items.empty())
    affinity.set(kRequired,
                 Value::map({{"nodeSelectorTerms", listOf(terms_, path / kRequired / "nodeSelectorTerms")}}));
  if (!preferences_.items.empty()) affinity.set(kPreferred, listOf(preferences_, path / kPreferred));
  if (!affinity.isEmpty()) spec.set("affinity", Value::map({{"nodeAffinity", affinity}}));
  note(path, terms_.from);
  return spec;
}

}  // namespace podberth
