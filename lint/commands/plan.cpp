#include <fmt/format.h>

#include <algorithm>

#include "lint/commands/commands.h"
#include "lint/load/environments.h"
#include "lint/load/named_workload.h"
#include "lint/plan/reports.h"
#include "lint/report/reports.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

PlanRequest requestFor(const PlanOptions& own, const Options& options, const Evaluation& evaluation) {
  PlanRequest request;
  if (own.replicas != "declared")
    request.scale.replicas = own.replicas == "min" ? ReplicaCounts::Replicas::Least : ReplicaCounts::Replicas::Most;
  for (const auto& [name, count] : readScale(own.scale))
    request.scale.counts[workloadNamed(name, "--scale", evaluation).workload] = count;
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
  tellNotices(setup.loaded.notices, options.output.verbose);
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
