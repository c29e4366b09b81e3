#include "lint/diff/items.h"

#include <fmt/format.h>
#include "lint/report/reports.h"
#include "rules/checks/catalog.h"

namespace podberth {

namespace {

std::string sortedList(Strings names, std::string_view ifEmpty) {
  std::ranges::sort(names);
  return names.empty() ? std::string(ifEmpty) : join(names);
}

// An item of a list is the same one wherever in the list it stands.
std::string withoutIndexes(const Path& path) {
  Strings steps = path.steps();
  std::erase_if(steps, [](const std::string& step) { return parseInteger(step).has_value(); });
  return join(steps, "/");
}

// With no pools, only what it asks for can be compared.
void addNodeSelection(const Pod& pod, State::Item& item) {
  Strings alternatives;
  for (const Alternative& alternative : alternativesOf(pod)) {
    Strings conditions;
    for (const Requirement& one : alternative.labels) conditions.push_back(one.text());
    for (const Requirement& one : alternative.fields) conditions.push_back(one.text());
    alternatives.push_back(sortedList(std::move(conditions), "any node"));
  }
  std::ranges::sort(alternatives);
  Strings tolerations;
  for (const Toleration& one : pod.tolerations) addUnique(tolerations, one.text());
  item.aspects.emplace_back("selects", join(alternatives, "; or "));
  item.aspects.emplace_back("tolerates", sortedList(std::move(tolerations), "nothing"));
}

std::string keyOf(const Workload& workload, std::string_view environment) {
  return fmt::format("{}\n{}\n{}", environment, workload.object->title(), withoutIndexes(workload.path));
}

std::string amountsOf(const Resources& resources, std::string_view ifEmpty) {
  Strings amounts;
  for (const auto& [name, amount] : resources) {
    if (amount.isPositive()) amounts.push_back(showAmount(name, amount) + " " + name);
  }
  return amounts.empty() ? std::string(ifEmpty) : join(amounts);
}

}  // namespace

std::string within(std::string_view environment) {
  return environment.empty() ? "" : fmt::format(" in {}", environment);
}

std::string subjectKey(const Object& object, std::string_view environment) {
  return fmt::format("{}\n{}", environment, object.title());
}

State::Item workloadItem(const Answer& answer) {
  const EffectiveWorkload& workload = answer.workload;
  const Object& object = *workload->object;
  const std::string title = object.title() + (object.workloads.size() > 1 ? " (" + workload->path.dotted() + ")" : "") +
                            within(answer.environment);
  State::Item item{keyOf(*workload, answer.environment),  answer.file, title, {}, std::string(answer.environment),
                   subjectKey(object, answer.environment)};
  if (answer.poolFit.pools != nullptr) {
    item.aspects.emplace_back("pools", workload.undecided ? "unknown"
                                                          : sortedList(answer.poolFit.fitting(),
                                                                       answer.isStranded() ? kStranded : kNoKnownPool));
    item.aspects.emplace_back("prefers", sortedList(answer.poolFit.preferred(), "none"));
  } else {
    addNodeSelection(*workload.pod, item);
  }
  Strings protections;
  for (const Interruption& one : answer.interruptions) {
    if (one.isProtected.value_or(false)) protections.emplace_back(one.cause);
  }
  const Replicas& replicas = workload.replicas;
  item.aspects.emplace_back("QoS", nameOf(qosOf(*workload.pod)));
  item.aspects.emplace_back("protected from", sortedList(std::move(protections), "nothing"));
  item.aspects.emplace_back("requests", amountsOf(effectiveRequests(*workload.pod), "none"));
  item.aspects.emplace_back("replicas", replicas.least == replicas.most
                                            ? std::to_string(replicas.least)
                                            : fmt::format("{} to {}", replicas.least, replicas.most));
  return item;
}

State::Item poolItem(const Pool& pool, const std::string& environment) {
  Strings taints;
  Strings labels;
  Strings zones;
  Resources size;
  for (const NodeShape& shape : pool.shapes) {
    for (const Taint& taint : shape.taints) addUnique(taints, taint.text());
    const auto isShownApart = [&](std::string_view key) {
      return key == kZoneLabel || (key.ends_with("kubernetes.io/instance-type") && !pool.machineTypes().empty());
    };
    for (const auto& [key, value] : shape.labels) {
      if (!isShownApart(key)) addUnique(labels, fmt::format("{}={}", key, value));
    }
    for (const Requirement& one : shape.possibleLabels) {
      if (!isShownApart(one.key)) addUnique(labels, one.text());
    }
    for (const Strings& own : {shape.zones(), shape.zoneNumbers}) {
      for (const std::string& zone : own) addUnique(zones, zone);
    }
    raiseTo(size, shape.size);
  }
  const std::string title = "pool " + pool.name + within(environment);
  return {.key = title,
          .title = title,
          .aspects = {{"allowed", fmt::format("{} to {}", pool.minNodes.value_or(0),
                                              pool.maxNodes ? std::to_string(*pool.maxNodes) : "any number")},
                      {"machine", sortedList(pool.machineTypes(), "unknown")},
                      {"allocatable", amountsOf(size, "unknown")},
                      {"taints", sortedList(std::move(taints), "none")},
                      {"labels", sortedList(std::move(labels), "none")},
                      {"zones", sortedList(std::move(zones), "unknown")},
                      {"limits", amountsOf(pool.ceiling, "none")}},
          .environment = environment,
          .subject = title};
}

State::Item findingItem(const Finding& finding) {
  const std::string file(finding.location.file());
  const Severity ifNew = std::max(finding.severity, finding.severityIfNew);
  // What cannot be read has no name, so only its file tells it from another.
  std::string detail = finding.rule->id == kUnreadableInput.id ? file : "";
  if (finding.rule->onTree != nullptr) detail = withoutIndexes(finding.path);
  return {.key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", finding.environment, finding.rule->id, nameOf(ifNew),
                             finding.kind(), finding.inNamespace(), finding.name(), finding.variant, detail),
          .file = file,
          .title = finding.message() + within(finding.environment),
          .aspects = {{"rule", std::string(finding.rule->id)},
                      {"line", std::to_string(finding.location.line)},
                      {"help", finding.help},
                      {"details", join(linesOf(finding.details), "\n")},
                      {"workload", finding.workload != nullptr ? keyOf(*finding.workload, finding.environment) : ""}},
          .environment = std::string(finding.environment),
          .subject = finding.object != nullptr ? subjectKey(*finding.object, finding.environment) : "",
          .severity = finding.severity,
          .severityIfNew = ifNew};
}

}  // namespace podberth
