#include <fmt/format.h>

#include "rules/checks/support/validator.h"
#include "rules/model/pod.h"

namespace podberth {

void Validator::expression(const Field& field, bool numeric, bool checkValues) {
  static const StringViews kSetOperators{"In", "NotIn", "Exists", "DoesNotExist"};
  static const StringViews kNodeOperators{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  if (field && !isMap(field)) return;
  const Field key = field["key"];
  if (!key || isText(key)) labelKey(key, key->text, "selector");
  const Field opField = field["operator"];
  const std::string& op = opField->text;
  if (op.empty()) fault(opField, "a selector expression has no operator", "add one, such as In");
  oneOf(opField, numeric ? kNodeOperators : kSetOperators, "selector operator");

  const Field values = field["values"];
  if (values && !isList(values)) return;
  const std::size_t count = values->items().size();
  if ((op == "In" || op == "NotIn") && count == 0) {
    fault(values, fmt::format("operator {} has no values", op), "list at least one, or use Exists or DoesNotExist");
  } else if ((op == "Exists" || op == "DoesNotExist") && count > 0) {
    fault(values, fmt::format("operator {} takes no values", op), "remove them, or use In or NotIn");
  } else if (numeric && (op == "Gt" || op == "Lt") && count != 1) {
    fault(values, fmt::format("operator {} takes exactly one value", op), "give it one whole number, in quotes");
  }
  for (const Field& value : values.items()) {
    if (isText(value, "selector") && checkValues) labelValue(value, "selector");
  }
}

void Validator::nodeTerm(const Field& term, bool required) {
  if (!isMap(term)) return;
  if (const Field expressions = term["matchExpressions"]; isList(expressions)) {
    for (const Field& one : expressions.items()) expression(one, true, required);
  }
  const Field fields = term["matchFields"];
  if (!isList(fields)) return;
  for (const Field& one : fields.items()) {
    const std::string& op = one["operator"]->text;
    const Field values = one["values"];
    if (one["key"]->text != "metadata.name") {
      fault(one["key"], "matchFields can test only metadata.name", "use matchExpressions for labels");
    } else if (op != "In" && op != "NotIn") {
      fault(one["operator"], "matchFields takes only In and NotIn", "use one of those");
    } else if (values->items().size() != 1) {
      fault(values, "matchFields takes exactly one value",
            "write a term for each node, or match on kubernetes.io/hostname");
    } else if (const Field name = values.items().front(); isText(name) && !isDnsSubdomain(name->text)) {
      fault(name, "matchFields holds no valid node name", "use a lower-case DNS name");
    }
  }
}

void Validator::labelSelector(const Field& selector) {
  if (!isMap(selector)) return;
  labels(selector["matchLabels"], "selector");
  if (const Field expressions = selector["matchExpressions"]; isList(expressions)) {
    for (const Field& one : expressions.items()) expression(one, false, true);
  }
}

// The API server adds the pod's own value for each of these keys to the selector, and then refuses a repeated key.
void Validator::labelKeys(const Field& holder, const char* name) {
  if ((*holder)[name].isEmpty()) return;
  const Field keys = holder[name];
  const Value& selector = (*holder)["labelSelector"];
  if (selector.isNull()) fault(keys, fmt::format("{} needs a labelSelector", name), "add one");
  if (keys->key != "matchLabelKeys") return;
  for (const Field& key : keys.items()) {
    if (contains((*holder)["mismatchLabelKeys"].strings(), key->text)) {
      fault(key, fmt::format("{} is in both matchLabelKeys and mismatchLabelKeys", key->text), "remove one");
    } else if (selector["matchLabels"].has(key->text) && podLabels != nullptr && podLabels->contains(key->text)) {
      fault(key, fmt::format("{} is in both matchLabelKeys and the labelSelector", key->text), "remove one");
    }
  }
}

void Validator::podTerm(const Field& term) {
  if (term && !isMap(term)) return;
  labelSelector(term["labelSelector"]);
  labelSelector(term["namespaceSelector"]);
  const Field topologyKey = term["topologyKey"];
  if (topologyKey->text.empty()) {
    fault(topologyKey, "a pod affinity term has no topologyKey", "add one, such as kubernetes.io/hostname");
  } else if (isText(topologyKey)) {
    labelKey(topologyKey, topologyKey->text, "topology");
  }
  if (const Field namespaces = term["namespaces"]; isList(namespaces)) {
    for (const Field& name : namespaces.items()) {
      if (isText(name) && (!isDnsSubdomain(name->text) || mentions(name->text, ".") || labelValueFault(name->text))) {
        fault(name, "a pod affinity term lists an invalid namespace name", "use a lower-case DNS label");
      }
    }
  }
  for (const char* name : {"matchLabelKeys", "mismatchLabelKeys"}) labelKeys(term, name);
}

void Validator::weight(const Field& field) {
  if (field && !isWhole(field)) return;
  const std::int64_t value = field->integer().value_or(0);
  if (value < 1 || value > 100)
    fault(field, fmt::format("a preferred term has weight {}", value), "give it a weight from 1 to 100");
}

void Validator::affinity(const Field& field) {
  if (!isMap(field)) return;
  const auto eachOf = [this](const Field& list) { return isList(list) ? list.items() : std::vector<Field>(); };
  if (const Field nodes = field["nodeAffinity"]; isMap(nodes)) {
    if (const Field required = nodes[kRequired]; isMap(required)) {
      const Field terms = required["nodeSelectorTerms"];
      if (terms->isEmpty())
        fault(terms, "its required node affinity has no nodeSelectorTerms", "add a term, or remove the requirement");
      for (const Field& term : eachOf(terms)) nodeTerm(term, true);
    }
    for (const Field& entry : eachOf(nodes[kPreferred])) {
      weight(entry["weight"]);
      nodeTerm(entry["preference"], false);
    }
  }
  for (const char* name : {"podAffinity", "podAntiAffinity"}) {
    const Field pods = field[name];
    if (!isMap(pods)) continue;
    for (const Field& term : eachOf(pods[kRequired])) podTerm(term);
    for (const Field& entry : eachOf(pods[kPreferred])) {
      weight(entry["weight"]);
      podTerm(entry["podAffinityTerm"]);
    }
  }
}

void Validator::spreadConstraints(const Field& list) {
  if (!isList(list)) return;
  Strings seen;
  for (const Field& constraint : list.items()) {
    const Field skew = constraint["maxSkew"];
    if (!skew || (isWhole(skew) && skew->integer() < 1))
      fault(skew, "a spread constraint needs a maxSkew above 0", "set maxSkew: 1");
    const Field key = constraint["topologyKey"];
    if (key->text.empty())
      fault(key, "a spread constraint has no topologyKey", "add one, such as topology.kubernetes.io/zone");
    isText(key);
    const Field action = constraint["whenUnsatisfiable"];
    if (action->text.empty())
      fault(action, "a spread constraint has no whenUnsatisfiable", "add DoNotSchedule or ScheduleAnyway");
    oneOf(action, {"DoNotSchedule", "ScheduleAnyway"}, "whenUnsatisfiable action");
    for (const char* name : {"nodeAffinityPolicy", "nodeTaintsPolicy"})
      oneOf(constraint[name], {"Honor", "Ignore"}, name);
    if (const Field domains = constraint["minDomains"];
        isWhole(domains) && (domains->integer() < 1 || action->text != "DoNotSchedule")) {
      fault(domains, "minDomains must be above 0, and needs DoNotSchedule", "correct or remove it");
    }
    if (contains(seen, key->text + " " + action->text))
      fault(constraint, "two spread constraints share a topologyKey and an action", "merge them");
    seen.push_back(key->text + " " + action->text);
    labelSelector(constraint["labelSelector"]);
    labelKeys(constraint, "matchLabelKeys");
  }
}

}  // namespace podberth
