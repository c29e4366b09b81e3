#include <fmt/format.h>

#include "lint/why/reports.h"

namespace podberth {

Strings notesOn(const Workload& pod, const DiagnosedPods& of) {
  const Pod& spec = *of.podInfo.pod;
  Strings notes;
  if (!spec.gates.empty())
    notes.push_back(
        fmt::format("no scheduler looks at it until its scheduling gates are removed: {}", join(spec.gates)));
  if (!spec.scheduler.empty())
    notes.push_back(
        fmt::format("it waits for scheduler {}, which must be running and may judge otherwise than the default one",
                    spec.scheduler));
  if (const auto& preemption = of.diagnosis.preemption) {
    Strings victims;
    for (const PodInfo* victim : preemption->victims) victims.push_back(victim->title());
    notes.push_back(fmt::format("with priority {} it may preempt others, such as {} on {}", of.podInfo.priority,
                                joinSome(victims, 3), of.cluster[preemption->node].name));
  }
  if (!pod.wait) {
    if (pod.object->owner.kind.empty()) notes.emplace_back("it has no controller, so nothing would start it again");
    return notes;
  }
  if (!pod.wait->nominatedNode.empty())
    notes.push_back(fmt::format("the scheduler has nominated {} for it, and is waiting for pods there to leave",
                                pod.wait->nominatedNode));
  if (pod.wait->refused && !of.diagnosis.statuses.fits.empty())
    notes.push_back(
        "the scheduler found no node, so the cause is something that the input lacks, or has passed. It said: " +
        pod.wait->schedulerSaid);
  return notes;
}

}  // namespace podberth
