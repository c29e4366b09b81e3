#include "lint/plan/pod_spec.h"

#include <algorithm>
#include <functional>

#include "rules/scheduler/snapshot/pod_selector.h"

namespace podberth {
namespace {

Value expressionsOf(const Requirements& requirements) {
  Value list = Value::list();
  for (const Requirement& one : requirements) list.append(one.toValue());
  return list;
}

void setIfAny(Value& map, std::string_view key, Value value) {
  if (!value.isEmpty()) map.set(key, std::move(value));
}

// The API server folds matchLabelKeys into the selector, as PodSelector has.
void setSelector(Value& map, const PodSelector& selector) {
  if (selector.labels() == nullptr) return;
  setIfAny(map.set("labelSelector", Value::map()), "matchExpressions", expressionsOf(selector.labels()->requirements));
}

Value tolerationsOf(const PodInfo& pod, const NodeShape& node) {
  Value list = Value::list();
  for (const Toleration& one : pod.pod->tolerations) {
    Value& made = list.append(Value::map());
    for (const auto& [key, text] :
         {std::pair("key", &one.key), std::pair("value", &one.value), std::pair("effect", &one.effect)}) {
      if (!text->empty()) made.set(key, *text);
    }
    if (one.test == Toleration::Test::Exists) made.set("operator", "Exists");
    if (one.test == Toleration::Test::Gt || one.test == Toleration::Test::Lt)
      made.set("operator", one.test == Toleration::Test::Gt ? "Gt" : "Lt");
  }
  for (const Taint& taint : node.taints) {
    if (!tolerated(taint, pod.pod->tolerations) && pod.requirements->tolerates(taint, node.provider))
      list.append(taint.toleration());
  }
  return list;
}

Value nodeAffinityOf(const Pod& pod) {
  Value terms = Value::list();
  for (const Term& term : *pod.required) {
    Value& made = terms.append(Value::map());
    setIfAny(made, "matchExpressions", expressionsOf(term.labels));
    setIfAny(made, "matchFields", expressionsOf(term.fields));
  }
  return Value::map({{kRequired, Value::map({{"nodeSelectorTerms", std::move(terms)}})}});
}

Value podTermsOf(const std::vector<PodTerm>& terms, const PodInfo& pod,
                 const std::function<bool(const std::string&)>& isSettled) {
  Value list = Value::list();
  for (const PodTerm& term : terms) {
    if (!isSettled(term.topologyKey)) continue;
    Value& made = list.append(Value::map({{"topologyKey", term.topologyKey}}));
    setSelector(made, PodSelector(term, pod));
    setIfAny(made, "namespaces", Value::listOf(term.namespaces));
    if (term.namespaceSelector)
      setIfAny(made.set("namespaceSelector", Value::map()), "matchExpressions",
               expressionsOf(term.namespaceSelector->requirements));
  }
  return list.isEmpty() ? list : Value::map({{kRequired, std::move(list)}});
}

Value spreadOf(const Spread& spread, const PodInfo& pod) {
  Value made = Value::map(
      {{"topologyKey", spread.topologyKey}, {"maxSkew", spread.maxSkew}, {"whenUnsatisfiable", "DoNotSchedule"}});
  setSelector(made, PodSelector(spread, pod));
  if (spread.minDomains > 1) made.set("minDomains", spread.minDomains);
  if (!spread.honoursAffinity) made.set("nodeAffinityPolicy", "Ignore");
  if (spread.honoursTaints) made.set("nodeTaintsPolicy", "Honor");
  return made;
}

// One container asks for all that the pod does.
Value containerOf(const PodRequirements& requirements) {
  Resources limits = requirements.requests;
  std::erase_if(limits,
                [](const auto& one) { return !isExtendedResource(one.first) && !one.first.starts_with("hugepages-"); });
  Value container = Value::map({{"name", "planned"}, {"image", "planned"}});
  Value& resources = container.set("resources", Value::map());
  setIfAny(resources, "requests", toValue(requirements.requests));
  setIfAny(resources, "limits", toValue(limits));
  Value ports = Value::list();
  for (const HostPort& port : requirements.hostPorts) {
    Value& made = ports.append(
        Value::map({{"containerPort", port.number}, {"hostPort", port.number}, {"protocol", port.protocol}}));
    if (!port.address.empty()) made.set("hostIP", port.address);
  }
  setIfAny(container, "ports", std::move(ports));
  return container;
}

}  // namespace

Value podSpecOf(const PodInfo& pod, const NodeShape& node) {
  const Pod& own = *pod.pod;
  const auto isSettled = [&](const std::string& key) { return key == kHostnameLabel || node.labels.contains(key); };
  Value spec = Value::map(
      {{"nodeName", node.nodes.front().name}, {"containers", Value::list({containerOf(*pod.requirements)})}});
  setIfAny(spec, "tolerations", tolerationsOf(pod, node));
  Value affinity = Value::map();
  if (select(pod.requirements->alternatives, node).isMet()) {
    setIfAny(spec, "nodeSelector", toValue(own.nodeSelector));
    if (own.required) affinity.set("nodeAffinity", nodeAffinityOf(own));
  }
  setIfAny(affinity, "podAffinity", podTermsOf(own.podAffinity, pod, isSettled));
  setIfAny(affinity, "podAntiAffinity",
           podTermsOf(own.antiAffinity, pod, [](const std::string& /*key*/) { return true; }));
  setIfAny(spec, "affinity", std::move(affinity));
  Value spreads = Value::list();
  for (const Spread& spread : own.spreads) {
    if (isSettled(spread.topologyKey)) spreads.append(spreadOf(spread, pod));
  }
  setIfAny(spec, "topologySpreadConstraints", std::move(spreads));
  return spec;
}

}  // namespace podberth
