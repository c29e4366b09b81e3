#include <fmt/format.h>

#include <algorithm>

#include "lint/commands/commands.h"
#include "lint/load/environments.h"
#include "lint/plan/reports.h"
#include "lint/report/reports.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

// By NAME, NAMESPACE/NAME or KIND/NAME. Of an object with several pod templates it is the last, where workers are.
EffectiveWorkload workloadNamed(const std::string& name, std::string_view flag, const Evaluation& evaluation) {
  std::vector<EffectiveWorkload> found;
  StringViews names;
  Strings templates;
  for (const EffectiveWorkload& workload : evaluation.workloads()) {
    const Object& object = *workload->object;
    names.emplace_back(object.name);
    if (workload->lifetime == Lifetime::Template) addUnique(templates, object.name);
    const std::string qualified = fmt::format("{}/{}", object.effectiveNamespace(), object.name);
    const std::string lower = lowercase(name);
    const std::string kind = lowercase(object.kind) + "/";
    if (name != object.name && name != qualified && lower != kind + object.name && lower != kind + qualified) continue;
    if (!found.empty() && found.back()->object == &object) found.pop_back();
    found.push_back(workload);
  }
  if (found.empty()) {
    const auto meant = nearest(name, names);
    std::string help = templates.empty() ? "`podberth explain` lists the workloads"
                                         : "the templates here are " + joinSome(templates, 20);
    if (meant) help = fmt::format("did you mean {}?", *meant);
    throw InputError({}, fmt::format("{}: no workload is called {}", flag, name), help);
  }
  if (found.size() > 1) {
    Strings choices;
    for (const EffectiveWorkload& one : found)
      choices.push_back(
          fmt::format("{}/{}/{}", one->object->kind, one->object->effectiveNamespace(), one->object->name));
    throw InputError({}, fmt::format("{}: {} workloads are called {}", flag, found.size(), name),
                     "write one of " + joinSome(choices));
  }
  if (found.front()->isDaemon())
    throw InputError({}, fmt::format("{}: {} has one pod on each node, and no number of its own", flag,
                                     found.front()->object->title()));
  return found.front();
}

PlanRequest requestFor(const PlanOptions& own, const Options& options, const Evaluation& evaluation) {
  PlanRequest request;
  if (own.replicas != "declared")
    request.scale.replicas = own.replicas == "min" ? ReplicaCounts::Replicas::Least : ReplicaCounts::Replicas::Most;
  for (const std::string& setting : own.scale) {
    const std::size_t equals = setting.rfind('=');
    const auto count = equals != std::string::npos ? parseInteger(setting.substr(equals + 1)) : std::nullopt;
    if (!count || *count != asCount(*count))
      throw InputError({}, "--scale " + setting + " gives no number of pods", "write it as NAME=COUNT, such as web=12");
    request.scale.counts[workloadNamed(setting.substr(0, equals), "--scale", evaluation).workload] = *count;
  }
  if (!own.howMany.empty()) request.howMany = workloadNamed(own.howMany, "--how-many", evaluation);
  for (const Drill::Kind kind : {Drill::Kind::Node, Drill::Kind::Zone, Drill::Kind::Upgrade, Drill::Kind::Rollout}) {
    if (contains(own.survive, nameOf(kind))) request.inFull.insert(kind);
  }
  request.withDrills = options.output.format != "manifests" || !own.survive.empty();
  return request;
}

std::size_t countNotJudged(const Evaluation& evaluation, const PlanRequest& request) {
  return static_cast<std::size_t>(std::ranges::count_if(evaluation.workloads(), [&](const EffectiveWorkload& one) {
    return one.undecided && !request.scale.counts.contains(one.workload);
  }));
}

}  // namespace

Exit runPlan(const Options& options, const PlanOptions& own) {
  const Setup setup = Setup::ofOneCluster(options);
  tellNotices(setup.loaded);
  const LoadedObjects loaded = loadObjects(setup);
  const bool trouble = reportUnseen(loaded, options);
  if (trouble && loaded.objects.empty()) return Exit::Trouble;
  Environments environments(loaded, setup);
  const auto evaluation = environments.evaluate(environments.together());
  if (!evaluation->fleet().isKnown())
    throw InputError({}, "a plan needs node pools",
                     "give a file with --pools, list them under `pools` in the policy, or use --cluster");
  const PlanRequest request = requestFor(own, options, *evaluation);
  Plan plan(*evaluation, request);
  const PlanReport report{plan, setup.policy(), countUnjudged(loaded) + countNotJudged(*evaluation, request)};
  const Terminal out(stdout, options.output.colour);
  if (options.output.format == "text") writePlanText(report, options.output.verbose, out);
  if (options.output.format == "json") out.line(toPrettyJson(planValue(report)));
  if (options.output.format == "html") writePlanHtml(report, out);
  if (options.output.format == "manifests") writePlanManifests(plan, out);
  if (options.output.format == "manifests" && !plan.pending.empty())
    tell(fmt::format("left out {} with no node; the other formats say why",
                     counted(static_cast<std::size_t>(plan.pendingPods()), "pod")));
  if (trouble) return Exit::Trouble;
  if (request.inFull.contains(Drill::Kind::Zone) && plan.nodes > 0 &&
      std::ranges::count(plan.drills, Drill::Kind::Zone, &Drill::kind) == 0)
    throw InputError({}, "--survive zone cannot be tried, since no pool says which zones it has",
                     "give each pool its `zones`");
  const auto failsTheRun = [&](const Drill& drill) { return !drill.survives && request.inFull.contains(drill.kind); };
  return !plan.pending.empty() || std::ranges::any_of(plan.drills, failsTheRun) ? Exit::Faults : Exit::Clean;
}

}  // namespace podberth
