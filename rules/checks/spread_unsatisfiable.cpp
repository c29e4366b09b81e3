#include "rules/checks/catalog.h"
#include "rules/checks/support/capacity.h"

namespace podberth {
namespace {

void checkSpreads(Context& context) {
  for (const Pending& pending : context.evaluation.derived<CapacityCheck>().pending) {
    if (pending.cause != Cause::Spread) continue;
    reportPending(pending, "by its spread constraint", context)
        .advise(pending.proof && !pending.proof->wayOut.empty()
                    ? pending.proof->wayOut
                    : "raise maxSkew, or set whenUnsatisfiable: ScheduleAnyway");
  }
}

}  // namespace

const Rule kSpreadUnsatisfiable{
    .id = "spread-unsatisfiable",
    .severity = Severity::Error,
    .summary = "A hard spread constraint leaves replicas Pending.",
    .explanation =
        "No domain may get more than `maxSkew` pods above the emptiest. By default a tainted node counts although the "
        "pod "
        "cannot go there, so one such node holds every other at `maxSkew`. So does a small zone, or a `minDomains` "
        "that "
        "the pools cannot reach. It is an error with a proof, and a warning if podberth merely finds no packing.",
    .remedy = "Set `nodeTaintsPolicy: Honor`, raise `maxSkew`, or use `whenUnsatisfiable: ScheduleAnyway`.",
    .needsPools = true,
    .basis = Rule::Basis::WholePod,
    .onFleet = checkSpreads,
};

}  // namespace podberth
