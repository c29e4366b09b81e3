#include "rules/diagnosis/steps.h"

#include <fmt/format.h>

#include "rules/scheduler/framework/wording.h"

namespace podberth {
namespace {

// A pod has one binding constraint for each key at most.
Spread& spreadOver(const std::string& key, Attempt& on) {
  return *std::ranges::find(on.spec.spreads, key, &Spread::topologyKey);
}

template <class Change>
void reshape(Attempt& on, Change change) {
  NodeShape shape = on.cluster[on.node].state.shape();
  change(shape);
  on.cluster.reshape(on.node, std::move(shape));
}

// Each step: what it does, and how it is said.

void apply(const step::AwaitExit& step, Attempt& on) { on.cluster.move(*step.pod, kNoNode); }
std::string words(const step::AwaitExit& step, std::string_view /*node*/) {
  return fmt::format("wait for {} to finish terminating", step.pod->title());
}

void apply(const step::Uncordon& /*step*/, Attempt& on) {
  reshape(on, [](NodeShape& shape) {
    shape.cordoned = false;
    std::erase(shape.taints, cordonTaint());
  });
}
std::string words(const step::Uncordon& /*step*/, std::string_view node) { return fmt::format("uncordon {}", node); }

void apply(const step::Heal& step, Attempt& on) {
  reshape(on, [&](NodeShape& shape) { std::erase(shape.taints, step.taint); });
}
std::string words(const step::Heal& step, std::string_view node) {
  return fmt::format("put {} right, so that its taint {} goes", node, step.taint.text());
}

void apply(const step::AddNode& step, Attempt& on) { on.node = step.node->addTo(on.cluster, "(new)"); }
std::string words(const step::AddNode& step, std::string_view /*node*/) {
  const NodeGroup& nodeGroup = *step.nodeGroup;
  if (nodeGroup.isLoneNode()) return "add a node like " + nodeGroup.pool->name;
  const Strings zones = step.node->shape.zones();
  const std::string where =
      step.inItsZone && zones.size() == 1 && nodeGroup.templates.size() > 1 ? " in zone " + zones.front() : "";
  if (nodeGroup.isFull())
    return fmt::format("raise the maximum of pool {} to {}, for a node{}", nodeGroup.pool->name, nodeGroup.nodes + 1,
                       where.empty() ? " more" : where);
  return fmt::format("add a node{} to pool {}", where, nodeGroup.pool->name);
}

void apply(const step::ProvideClaim& step, Attempt& on) {
  std::erase_if(on.pod.mounts, [&](const Mount& mount) { return mount.claimName == step.claim; });
}
std::string words(const step::ProvideClaim& step, std::string_view node) {
  return fmt::format("{} claim {}, with a volume that {} can reach", step.exists ? "bind" : "create", step.claim, node);
}

void apply(const step::HonourTaints& step, Attempt& on) { spreadOver(step.topologyKey, on).honoursTaints = true; }
std::string words(const step::HonourTaints& step, std::string_view /*node*/) {
  return "set nodeTaintsPolicy: Honor in its spread over " + step.topologyKey;
}

void apply(const step::RequestLess& step, Attempt& on) { on.requirements.requests[step.resource] = step.amount; }
std::string words(const step::RequestLess& step, std::string_view /*node*/) {
  const Quantity own = step.amount - step.overhead;
  return fmt::format("request at most {} {}", step.resource == kCpu ? showAmount(kCpu, own) : own.text(),
                     step.resource);
}

void apply(const step::LowerMinDomains& step, Attempt& on) { spreadOver(step.topologyKey, on).minDomains = step.to; }
std::string words(const step::LowerMinDomains& step, std::string_view /*node*/) {
  return fmt::format("set minDomains: {} in its spread over {}", step.to, step.topologyKey);
}

void apply(const step::RaiseSkew& step, Attempt& on) { spreadOver(step.topologyKey, on).maxSkew = step.to; }
std::string words(const step::RaiseSkew& step, std::string_view /*node*/) {
  return fmt::format("set maxSkew: {} in its spread over {}", step.to, step.topologyKey);
}

void apply(const step::Tolerate& step, Attempt& on) {
  on.requirements.tolerations.push_back(Toleration::of(step.taint));
}
std::string words(const step::Tolerate& step, std::string_view /*node*/) { return "tolerate " + step.taint.text(); }

void apply(const step::Displace& step, Attempt& on) { on.cluster.move(*step.pod, kNoNode); }
std::string words(const step::Displace& step, std::string_view /*node*/) {
  return fmt::format("take {} off {} ({})", step.pod->title(), step.from,
                     step.refuge.empty() ? "no other node would take it" : step.refuge + " would take it");
}

void apply(const step::Label& step, Attempt& on) {
  reshape(on, [&](NodeShape& shape) { shape.labels[step.key] = step.value; });
}
std::string words(const step::Label& step, std::string_view node) {
  return step.key.ends_with("/zone") ? fmt::format("put {} in zone {}", node, step.value)
                                     : fmt::format("label {} {}={}", node, step.key, step.value);
}

void apply(const step::SoftenSpread& step, Attempt& on) {
  std::erase_if(on.spec.spreads, [&](const Spread& one) { return one.topologyKey == step.topologyKey; });
}
std::string words(const step::SoftenSpread& step, std::string_view /*node*/) {
  return "set whenUnsatisfiable: ScheduleAnyway in its spread over " + step.topologyKey;
}

void apply(const step::SoftenTerm& step, Attempt& on) {
  std::erase(step.anti ? on.spec.antiAffinity : on.spec.podAffinity, step.term);
}
std::string words(const step::SoftenTerm& step, std::string_view /*node*/) {
  return fmt::format("make its {} to {} over {} preferred", step.anti ? "anti-affinity" : "affinity", podsOf(step.term),
                     step.term.topologyKey);
}

void apply(const step::DropHostPort& step, Attempt& on) { std::erase(on.requirements.hostPorts, step.port); }
std::string words(const step::DropHostPort& step, std::string_view /*node*/) {
  return fmt::format("do without host port {}/{}", step.port.number, step.port.protocol);
}

void apply(const step::DropRequirement& step, Attempt& on) {
  for (Alternative& alternative : on.requirements.alternatives) {
    std::erase(alternative.labels, step.requirement);
    std::erase(alternative.fields, step.requirement);
  }
}
std::string words(const step::DropRequirement& step, std::string_view /*node*/) {
  return "stop requiring " + step.requirement.text();
}

}  // namespace

Attempt::Attempt(const PodInfo& original, ClusterSnapshot& in, NodeIndex on)
    : cluster(in), node(on), spec(*original.pod), requirements(*original.requirements), pod(original), undo_(in) {
  pod.pod = &spec;
  pod.requirements = &requirements;
}

void Attempt::take(const Step& step) {
  std::visit([this](const auto& one) { apply(one, *this); }, step);
}

std::string describe(const Step& step, std::string_view node) {
  return std::visit([&](const auto& one) { return words(one, node); }, step);
}

}  // namespace podberth
