#include "rules/incidents/traces.h"

#include <array>

#include "rules/document/text.h"

namespace podberth::incidents {
namespace {

constexpr std::string_view kByAutoscaler = "was evicted by the Cluster Autoscaler, to remove the node";
constexpr std::string_view kByKarpenter = "was evicted by Karpenter";
constexpr std::string_view kByDescheduler = "was evicted by the descheduler";
constexpr std::string_view kByDrain = "was evicted through the Eviction API while the node was cordoned, as in a drain";
constexpr std::string_view kByTaint = "was deleted for a NoExecute taint";
constexpr std::string_view kOverStorage = "was evicted by the kubelet, for passing its own storage limit";
constexpr std::string_view kReclaimed = "went with its spot node, which the cloud took back";
constexpr std::string_view kShutDown = "was stopped since the node shut down";
constexpr std::string_view kNoRoom = "was refused by the kubelet, which had no room for it";

constexpr auto kPodTraces = std::to_array<Trace>({
    {"Preempted", "", "", "preempted", Killer::Scheduler, "was preempted"},
    {"PreemptionByScheduler", "", "", "preempted", Killer::Scheduler, "was preempted"},
    {"PreemptionByKubeScheduler", "", "", "preempted", Killer::Scheduler, "was preempted"},
    {"Preempting", "", "", "preempted", Killer::Admission, "was preempted by the kubelet, for a critical pod"},
    {"ScaleDown", "", "", "evicted", Killer::ClusterAutoscaler, kByAutoscaler},
    {"EvictedByVPA", "", "", "evicted", Killer::Vpa, "was evicted by the VerticalPodAutoscaler (VPA), to resize it"},
    {"Descheduled", "", "", "evicted", Killer::Descheduler, kByDescheduler},
    {"", "evicted", "descheduler", "evicted", Killer::Descheduler, kByDescheduler},
    {"", "eviction from", "descheduler", "evicted", Killer::Descheduler, kByDescheduler},
    {"", "node by sigs.k8s.io/descheduler", "", "evicted", Killer::Descheduler, kByDescheduler},
    {"Evicted", "", "karpenter", "evicted", Killer::Karpenter, kByKarpenter},
    {"Evicted", "Evicted pod", "", "evicted", Killer::Karpenter, kByKarpenter},
    {"Disrupted", "", "karpenter", "evicted", Killer::Karpenter,
     "was deleted by Karpenter, since the node's terminationGracePeriod ran out"},
    {"Evicted", "exceeds the total limit", "", "evicted", Killer::StorageLimit, kOverStorage},
    {"Evicted", "exceeded its local ephemeral storage limit", "", "evicted", Killer::StorageLimit, kOverStorage},
    {"Evicted", "Usage of EmptyDir volume", "", "evicted", Killer::StorageLimit, kOverStorage},
    {"Evicted", "", "", "node-pressure", Killer::Kubelet, "was evicted by the kubelet"},
    {"TerminationByKubelet", "was low on resource", "", "node-pressure", Killer::Kubelet, "was evicted by the kubelet"},
    {"DeadlineExceeded", "", "", "deadline", Killer::Deadline, "ran past its activeDeadlineSeconds"},
    {"Terminated", "", "", "node-lost", Killer::NodeLoss, kShutDown},
    {"NodeShutdown", "", "", "node-lost", Killer::NodeLoss, kShutDown},
    {"Shutdown", "", "", "node-lost", Killer::NodeLoss, kShutDown},
    {"TerminationByKubelet", "shutdown", "", "node-lost", Killer::NodeLoss, kShutDown},
    {"DeletionByPodGC", "", "", "node-lost", Killer::NodeLoss, "was deleted since the node is gone"},
    {"DeletionByTaintManager", "", "", "taint", Killer::TaintManager, kByTaint},
    {"TaintManagerEviction", "Marking for deletion", "", "taint", Killer::TaintManager, kByTaint},
    {"OutOfcpu", "", "", "node-pressure", Killer::Admission, kNoRoom},
    {"OutOfmemory", "", "", "node-pressure", Killer::Admission, kNoRoom},
    {"OutOfpods", "", "", "node-pressure", Killer::Admission, kNoRoom},
    {"OutOfephemeral-storage", "", "", "node-pressure", Killer::Admission, kNoRoom},
    {"EvictionByEvictionAPI", "", "", "evicted", Killer::EvictionApi, "was evicted through the Eviction API"},
    {"NodeLost", "", "", "node-lost", Killer::NodeLoss, "was lost, since the node stopped reporting"},
    {"TerminationByKubelet", "", "", "unknown", Killer::Unknown, "was stopped by the kubelet"},
    {"Killing", "failed liveness probe", "", "probe", Killer::Probe, "was restarted, since its liveness probe failed"},
    {"Killing", "failed startup probe", "", "probe", Killer::Probe, "was restarted, since its startup probe failed"},
});

constexpr auto kNodeTraces = std::to_array<Trace>({
    {"SpotInterrupted", "", "", "spot", Killer::Spot, kReclaimed},
    {"SpotInterruption", "", "", "spot", Killer::Spot, kReclaimed},
    {"TerminatingOnInterruption", "", "", "spot", Killer::Spot, kReclaimed},
    {"PreemptScheduled", "", "", "spot", Killer::Spot, kReclaimed},
    {"aws-node-termination-handler/spot-itn", "", "", "spot", Killer::Spot, kReclaimed},
    {"ScaleDown", "", "", "evicted", Killer::ClusterAutoscaler, kByAutoscaler},
    {"ToBeDeletedByClusterAutoscaler", "", "", "evicted", Killer::ClusterAutoscaler, kByAutoscaler},
    {"DisruptionTerminating", "", "", "evicted", Killer::Karpenter, kByKarpenter},
    {"karpenter.sh/disrupted", "", "", "evicted", Killer::Karpenter, kByKarpenter},
    {"karpenter.sh/disruption", "", "", "evicted", Killer::Karpenter, kByKarpenter},
    {"NodeNotSchedulable", "", "", "evicted", Killer::EvictionApi, kByDrain},
    {"node.kubernetes.io/unschedulable", "", "", "evicted", Killer::EvictionApi, kByDrain},
});

// A webhook may say anything, so those come first.
constexpr auto kRefusalTraces = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"admission webhook \"", "webhook"},
    {"failed calling webhook \"", "webhook"},
    {"ValidatingAdmissionPolicy '", "webhook"},
    {"exceeded quota: ", "quota"},
    {"failed quota: ", "quota"},
    {"status unknown for quota: ", "quota"},
    {"insufficient quota to ", "quota"},
    {"violates PodSecurity", "pod-security"},
    {"security context constraint", "pod-security"},
    {"no PriorityClass with name ", "priority-class"},
    {"error looking up service account ", "service-account"},
    {" usage per Container is ", "limit-range"},
    {" usage per Pod is ", "limit-range"},
    {" usage per PersistentVolumeClaim is ", "limit-range"},
    {" limit to request ratio per ", "limit-range"},
});

const Trace* firstTrace(std::span<const Trace> traces, std::string_view reason, std::string_view message,
                        std::string_view source) {
  const auto found = std::ranges::find_if(traces, [&](const Trace& trace) {
    return (trace.reason.empty() || trace.reason == reason) && mentions(source, trace.source) &&
           mentions(message, trace.says);
  });
  return found != traces.end() ? &*found : nullptr;
}

}  // namespace

const Trace* podTrace(std::string_view reason, std::string_view message, std::string_view source) {
  return firstTrace(kPodTraces, reason, message, source);
}

const Trace* nodeTrace(std::string_view reason, std::string_view message) {
  return firstTrace(kNodeTraces, reason, message, {});
}

std::string_view causeOfRefusal(std::string_view message) {
  for (const auto& [says, cause] : kRefusalTraces) {
    if (mentions(message, says)) return cause;
  }
  return "unknown";
}

}  // namespace podberth::incidents
