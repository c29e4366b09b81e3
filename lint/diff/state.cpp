#include "lint/diff/state.h"

#include <fmt/format.h>
#include <array>
#include <unordered_map>
#include "lint/explain/answers.h"
#include "lint/load/environments.h"
#include "lint/render/kustomize/kustomize.h"
#include "lint/source/chart_folder.h"
#include "rules/plan/plan.h"

namespace podberth {
namespace {

std::string within(std::string_view environment) {
  return environment.empty() ? "" : fmt::format(" in {}", environment);
}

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

State::Item workloadItem(const Answer& answer) {
  const EffectiveWorkload& workload = answer.workload;
  const Object& object = *workload->object;
  const std::string title = object.title() + (object.workloads.size() > 1 ? " (" + workload->path.dotted() + ")" : "") +
                            within(answer.environment);
  State::Item item{keyOf(*workload, answer.environment), answer.file, title};
  if (answer.poolFit.pools != nullptr) {
    item.aspects.emplace_back(
        "pools", workload.undecided ? "unknown"
                                    : sortedList(answer.poolFit.fitting(), answer.isStranded() ? kStranded : "none"));
    item.aspects.emplace_back("prefers", sortedList(answer.poolFit.preferred(), "none"));
  } else {
    addNodeSelection(*workload.pod, item);
  }
  Strings protections;
  for (const Interruption& one : answer.interruptions) {
    if (one.isProtected.value_or(false)) protections.emplace_back(one.cause);
  }
  Strings requests;
  for (const auto& [name, amount] : effectiveRequests(*workload.pod))
    requests.push_back(showAmount(name, amount) + " " + name);
  const Replicas& replicas = workload.replicas;
  item.aspects.emplace_back("QoS", nameOf(qosOf(*workload.pod)));
  item.aspects.emplace_back("protected from", sortedList(std::move(protections), "nothing"));
  item.aspects.emplace_back("requests", requests.empty() ? "none" : join(requests));
  item.aspects.emplace_back("replicas", replicas.least == replicas.most
                                            ? std::to_string(replicas.least)
                                            : fmt::format("{} to {}", replicas.least, replicas.most));
  return item;
}

std::string costText(const std::optional<Quantity>& cost) {
  return cost ? fmt::format("{:.2f}", cost->approximately()) : "unknown";
}

std::string titleOf(const Drill& drill) {
  constexpr std::array kOpenings{"losing a node of pool", "losing zone", "an upgrade of pool", "a rollout of"};
  return fmt::format("{} {}", kOpenings.at(static_cast<std::size_t>(drill.kind)), drill.target);
}

// A cluster goes by its environment, or else by a `file`, which may be renamed.
void addPlan(Evaluation& evaluation, const std::string& environment, const std::string& file, State& state) {
  if (!evaluation.fleet().isKnown()) return;
  const Plan plan(evaluation, {});
  const auto item = [&](const std::string& name, decltype(State::Item::aspects) aspects) {
    return State::Item{name + within(environment), file, name + within(environment), std::move(aspects)};
  };
  state.nodes += plan.nodes;
  for (const PoolUsage& usage : plan.pools) {
    const Pool& pool = *usage.nodeGroup->pool;
    const std::string allowed = fmt::format("{} to {}", pool.minNodes.value_or(0),
                                            pool.maxNodes ? std::to_string(*pool.maxNodes) : "any number");
    state.capacity.push_back(
        item("pool " + pool.name, {{"allowed", allowed}, {"nodes", std::to_string(usage.nodes.size())}}));
  }
  state.capacity.push_back(item("the cluster", {{"Pending pods", std::to_string(plan.pendingPods())},
                                                {"monthly cost", costText(plan.monthlyCost())}}));
  for (const Drill& drill : plan.drills) {
    state.drills.push_back(item(titleOf(drill), {{"outcome", drill.survives ? std::string(kSurvives) : drill.detail}}));
  }
}

void addPlans(const LoadedEnvironment& reading, State& state) {
  if (reading.setup->isOneOfSeveral && reading.setup->environment() == nullptr) return;
  Environments environments(reading.loaded, *reading.setup);
  if (environments.isOneCluster()) {
    addPlan(*environments.evaluate(environments.together()), reading.setup->options.policy.environment, "", state);
    return;
  }
  // Overlays that no policy has named go by the input of their last workload.
  for (const FactsPtr& facts : environments.all()) {
    const auto evaluation = environments.evaluate(facts);
    if (!evaluation->workloads().empty())
      addPlan(*evaluation, reading.setup->options.policy.environment,
              reading.loaded.inputOf(*evaluation->workloads().back()->object).path, state);
  }
}

void addSourcesOf(const Input& input, Strings& files) {
  for (const Strings* parts : {&input.files.manifests, &input.files.settings, &input.files.trees})
    files.insert(files.end(), parts->begin(), parts->end());
  for (const std::string& folder : input.files.trees)
    std::ranges::move(filesOfChart(folder, input.boundary), std::back_inserter(files));
}

State::Item findingItem(const Finding& finding) {
  const std::string file(finding.location.file());
  return {fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", finding.environment, finding.rule->id, nameOf(finding.severity),
                      finding.kind(), finding.inNamespace(), finding.name(), finding.variant,
                      finding.rule->onTree != nullptr ? withoutIndexes(finding.path) : ""),
          file,
          finding.message() + within(finding.environment),
          {{"rule", std::string(finding.rule->id)},
           {"line", std::to_string(finding.location.line)},
           {"help", finding.help},
           {"workload", finding.workload != nullptr ? keyOf(*finding.workload, finding.environment) : ""}},
          finding.severity};
}

// Once for each overlay, so that one which a change breaks is not hidden by another that was broken before.
void addFindings(const Findings& findings, const std::vector<LoadedEnvironment>& environments, State& state) {
  std::unordered_map<const Object*, std::string> overlays;
  for (const LoadedEnvironment& reading : environments) {
    for (const auto& object : reading.loaded.objects) {
      const Input& input = reading.loaded.inputOf(*object);
      if (input.as<KustomizeRenderer>() != nullptr) state.overlays.insert(overlays[object.get()] = input.path);
    }
  }
  for (const Finding& finding : findings) {
    if (finding.severity < Severity::Warning) continue;
    std::set<std::string> places{overlays[finding.object]};
    for (const Object* twin : finding.twins) places.insert(overlays[twin]);
    for (const std::string& place : places) state.findings.emplace_back(findingItem(finding)).overlay = place;
  }
}

}  // namespace

State readState(const Options& options, const Baseline& baseline) {
  std::vector<LoadedEnvironment> environments = loadEnvironments(options);
  const Verdict verdict = judge(environments, &baseline, nullptr);
  State state{.summary = verdict.summary};
  addFindings(verdict.findings, environments, state);
  for (const LoadedEnvironment& reading : environments) {
    Explanation explanation;
    explain(reading.loaded, *reading.setup, nullptr, NameFilter(""), explanation);
    for (const Answer& answer : explanation.answers) state.workloads.push_back(workloadItem(answer));
    addPlans(reading, state);
    for (const std::string& file : reading.setup->loaded.files) addUnique(state.ownFiles, file);
    for (const Input& input : reading.loaded.inputs) addSourcesOf(input, state.ownFiles);
  }
  return state;
}

}  // namespace podberth
