#include <fmt/format.h>
#include <algorithm>
#include "rules/checks/catalog.h"
#include "rules/scheduler/snapshot/selection.h"

namespace podberth {

namespace {

Finding& reportOn(const Unjudged& unjudged, Reporter& reporter, const Location& location, std::string statement) {
  Finding& finding = reporter.report(location, std::move(statement));
  finding.object = unjudged.object;
  finding.path = unjudged.path;
  if (unjudged.object == nullptr) finding.subject = std::make_shared<const Target>(unjudged.subject);
  return finding;
}

bool matchesSomePool(const Pod& pod, const Fleet& fleet) {
  const std::vector<Alternative> alternatives = alternativesOf(pod);
  return std::ranges::any_of(fleet.distinctPools(), [&](const Pool& pool) {
    return std::ranges::any_of(pool.shapes,
                               [&](const NodeShape& shape) { return select(alternatives, shape).isMet(); });
  });
}

}  // namespace

void reportUnjudged(const Unjudged& unjudged, const Policy& policy, const Fleet& fleet, Findings& findings) {
  if (kNotJudged.runsUnder(policy, true)) {
    Reporter reporter(policy, kNotJudged, findings);
    reportOn(unjudged, reporter, unjudged.location, unjudged.reason)
        .advise(unjudged.remedy)
        .atMost(unjudged.isMention ? Severity::Note : Severity::Error);
  }
  if (!kUnschedulable.runsUnder(policy, fleet.isKnown()) || !fleet.others().empty()) return;
  Reporter reporter(policy, kUnschedulable, findings);
  for (const Unjudged::Selection& selection : unjudged.selections) {
    if (matchesSomePool(selection.pod, fleet)) continue;
    reportOn(unjudged, reporter, selection.location,
             fmt::format("may have pods Pending: {} in its values matches no node pool", selection.path.dotted()))
        .advise("add a pool that it selects, or change the value")
        .atMost(Severity::Warning)
        .variant = selection.path.pointer();
  }
}

const Rule kNotJudged{
    .id = "not-judged",
    .severity = Severity::Warning,
    .summary = "Something makes pods that podberth could not see.",
    .explanation =
        "A clean result says nothing of them. It may be a HelmRelease, a Flux Kustomization, an Application or an "
        "ApplicationSet that cannot be followed, a chart whose dependencies are not here, or an unknown kind that "
        "holds a pod spec or placement fields. jsonnet, CUE and helmfile sources get a note. The summary counts them "
        "all, even if this rule is waived or off.",
    .remedy =
        "Do what the finding says: pass `--fetch-charts`, add a row to `podTemplates`, or pipe in what another tool "
        "renders.",
    .example = R"(
# .podberth.yaml
  version: 1
+ podTemplates: [{apiGroup: example.com, kind: Runner, paths: [spec.template]}]
# app.yaml
  apiVersion: example.com/v1
  kind: Runner
  metadata: {name: app}
  spec:
    template:
      spec:
        containers: [{name: app, image: app}]
)",
    .isAboutInput = true,
};

}  // namespace podberth
