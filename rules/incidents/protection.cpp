#include <fmt/format.h>

#include "rules/disruption/interruption.h"
#include "rules/document/parser/parse.h"
#include "rules/incidents/death.h"

namespace podberth::incidents {
namespace {

class DeathExplainer {
 public:
  DeathExplainer(const Death& death, const Inquest& inquest, Problem& problem)
      : death_(death), inquest_(inquest), problem_(problem), workload_(inquest.templateOf(death.lineage)) {}

  void run() {
    const std::string pod = problem_.pods.size() > 1 ? "the latest, " + death_.lineage.front().name + ","
                                                     : "pod " + death_.lineage.front().name;
    problem_.detail = fmt::format("{}{}{} {}", death_.lineage.size() == 1 ? "it" : pod,
                                  death_.node.empty() ? "" : " on ", death_.node, death_.how);
    if (death_.exit != nullptr) {
      containerExit(*death_.exit);
      return;
    }
    switch (death_.killer) {
      case Killer::Scheduler: preemption(); break;
      case Killer::TaintManager: taint(); break;
      case Killer::Kubelet: pressure(); break;
      case Killer::StorageLimit:
        problem_.detail += ": " + death_.message;
        advise("raise its ephemeral-storage limit or its emptyDir's sizeLimit, or write to a volume claim");
        break;
      case Killer::Admission: advise("leave placement to the scheduler, and keep room for the node's own pods"); break;
      case Killer::Probe:
        advise("give the probe a longer timeoutSeconds or failureThreshold, or add a startupProbe");
        break;
      case Killer::Deadline: advise("raise the pod's activeDeadlineSeconds"); break;
      case Killer::NodeLoss: advise("nothing keeps a pod through the loss of its node; run replicas on several"); break;
      case Killer::Spot: advise("select on-demand nodes; no annotation or PodDisruptionBudget stops a reclaim"); break;
      case Killer::ClusterAutoscaler: byAutoscaler("node-scale-down", AutoscalerKind::ClusterAutoscaler); break;
      case Killer::Karpenter: byAutoscaler("consolidation", AutoscalerKind::Karpenter); break;
      case Killer::Vpa:
        exposure("scaler");
        advise("set the VerticalPodAutoscaler's updateMode to Initial, or limit evictions with a PodDisruptionBudget");
        break;
      case Killer::Descheduler:
      case Killer::EvictionApi: eviction(); break;
      case Killer::Unknown: problem_.evidence.push_back(inquest_.whyNoEvent()); break;
    }
  }

 private:
  void advise(std::string remedy) { problem_.remedies.push_back(std::move(remedy)); }

  // What `explain` says of this kind of interruption. Returns whether the template is protected.
  bool exposure(std::string_view cause) {
    if (!workload_) return false;
    for (const Interruption& one : interruptionsOf(*workload_, inquest_.evaluation, nullptr)) {
      if (one.cause != cause || (one.isProtected == true && cause == "scaler")) continue;
      problem_.evidence.push_back("as it is now: " + one.detail);
      return one.isProtected == true;
    }
    return false;
  }

  void byAutoscaler(std::string_view cause, AutoscalerKind autoscaler) {
    exposure(cause);
    if (workload_ && holdsNode((*workload_)->evictionHints, autoscaler)) {
      advise(autoscaler == AutoscalerKind::Karpenter
                 ? "its annotation does not outlast the NodePool's expireAfter and terminationGracePeriod; raise those"
                 : "its template has the annotation now; see that the running pods have it too");
    } else {
      advise("annotate its pods with " + protectionFrom(autoscaler).text());
    }
  }

  void eviction() {
    if (death_.how == podTrace("EvictionByEvictionAPI", "")->how)
      problem_.detail += ", which does not record its caller; " + inquest_.whyNoEvent();
    if (!exposure("drain")) advise("a PodDisruptionBudget that allows no eviction would have held it, and its node");
  }

  void preemption() {
    const History& history = inquest_.history;
    const PodRecord* winner = history.podWithUid(textAfter(death_.message, "by pod "));
    std::string name = death_.event != nullptr ? death_.event->relatedPod : "";
    // Schedulers before 1.26 wrote the name.
    if (const std::string written = textAfter(death_.message, "Preempted by "); name.empty() && mentions(written, "/"))
      name = written;
    if (winner == nullptr && mentions(name, "/"))
      winner = history.findPod({"Pod", name.substr(0, name.find('/')), name.substr(name.find('/') + 1)});
    if (winner == nullptr) {
      problem_.detail += " by " + (name.empty() ? "a pod of higher priority" : name);
      if (death_.event == nullptr) problem_.evidence.push_back(inquest_.whyNoEvent());
      advise("give it a PriorityClass as high as that of the pod which took its place");
      return;
    }
    problem_.detail += fmt::format(" by {} (priority {}", winner->key.path(), winner->priority);
    if (death_.pod != nullptr || workload_)
      problem_.detail += fmt::format(", against its {}", death_.pod != nullptr
                                                             ? death_.pod->priority
                                                             : inquest_.evaluation.facts().priorityOf(*workload_->pod));
    problem_.detail += ")";
    advise(fmt::format("give it a PriorityClass of {} or more", winner->priority));
  }

  void taint() {
    std::vector<Taint> taints = noExecuteTaintsOf(inquest_.history.find({"Node", "", death_.node}));
    std::span<const Toleration> tolerations;
    if (workload_) tolerations = workload_->pod->tolerations;
    if (death_.pod != nullptr && death_.pod->trouble) tolerations = death_.pod->trouble->tolerations;
    std::erase_if(taints, [&](const Taint& one) {
      return std::ranges::any_of(tolerations,
                                 [&](const Toleration& own) { return !own.seconds && own.tolerates(one); });
    });
    if (taints.empty()) {
      problem_.detail += ", which is on no Node in the input now";
      return;
    }
    problem_.detail += ": " + describe(taints);
    advise(fmt::format("tolerate {}, with no tolerationSeconds", describe(taints)));
  }

  void pressure() {
    const std::string resource = textAfter(death_.message, "low on resource: ", ". ,");
    if (resource.empty()) {
      if (!death_.message.empty()) problem_.detail += ": " + death_.message;
      advise("the kubelet evicts first the pods that use more than they request; request what it uses");
      return;
    }
    problem_.detail += ", since the node was low on " + resource;
    std::string used = textAfter(death_.message, " was using ");
    if (!used.empty())
      problem_.detail +=
          fmt::format("; container {} was using {}, and requests {}", textAfter(death_.message, "Container "), used,
                      mentions(death_.message, "request is ") ? textAfter(death_.message, "request is ") : "less");
    if (resource == kMemory) exposure("memory-pressure");
    advise(fmt::format("request the {} that it uses{}, since pods over their request are evicted first", resource,
                       used.empty() ? "" : " (" + used + ")"));
  }

  void containerExit(const Exit& exit) {
    problem_.detail += fmt::format("had container {} ", exit.container);
    const std::string restarts =
        exit.restarts > 0 ? fmt::format(" ({})", counted(static_cast<std::size_t>(exit.restarts), "restart")) : "";
    if (exit.reason != "OOMKilled") {
      constexpr std::int64_t kKilled = 137;
      problem_.detail +=
          (exit.code == 0 ? "stop again and again" : fmt::format("exit with code {}", exit.code)) + restarts;
      if (exit.code == kKilled) problem_.detail += "; that is a SIGKILL, and " + inquest_.whyNoEvent();
      const ObjectKey& pod = death_.lineage.front();
      advise(fmt::format("read its log: kubectl logs -n {} {} -c {}{}", pod.inNamespace, pod.name, exit.container,
                         exit.restarts > 0 ? " --previous" : ""));
    } else if (exit.memoryLimit.empty()) {
      problem_.detail += fmt::format("OOM-killed{}; it has no memory limit, so the node ran out", restarts);
      exposure("memory-pressure");
      advise("request the memory that it uses");
    } else {
      problem_.detail += fmt::format("OOM-killed at its memory limit of {}{}", exit.memoryLimit, restarts);
      blameLimit(exit);
    }
  }

  // On the Pod, or on a controller above it.
  const std::string* annotation(std::string_view key) const {
    if (const std::string* own = valueOf(death_.pod->trouble->annotations, key)) return own;
    for (const ObjectKey& one : death_.lineage) {
      const Record* record = inquest_.history.find(one);
      if (const std::string* found = record != nullptr ? valueOf(record->annotations, key) : nullptr) return found;
    }
    return nullptr;
  }

  // The limit that was written, if Autopilot says that it changed it: "3G", or "none".
  std::string limitBeforeAutopilot(const Exit& exit) const {
    const std::string* adjustment = annotation(kAutopilotAdjustment);
    if (adjustment == nullptr) return "";
    try {
      const Value change = parseJson(*adjustment);
      const auto limitIn = [&](std::string_view side) {
        for (const std::string_view list : {"containers", "initContainers"}) {
          for (const Value& container : change[side][list].items()) {
            if (container["name"].text == exit.container) return container["limits"][kMemory].text;
          }
        }
        return std::string();
      };
      const auto now = Quantity::parse(exit.memoryLimit);
      if (Quantity::parse(limitIn("input")) == now || Quantity::parse(limitIn("output")) != now) return "";
      return limitIn("input").empty() ? "none" : limitIn("input");
    } catch (const SyntaxError&) {
      return "";
    }
  }

  // Empty unless the template is here, and has another limit.
  std::string limitInTemplate(const Exit& exit) const {
    if (!workload_) return "";
    for (const Container& container : (*workload_)->declared->containers) {
      const Quantity limit = amountOf(container.limits, kMemory);
      if (container.name == exit.container && limit.isPositive() && limit != Quantity::parse(exit.memoryLimit))
        return limit.text();
    }
    return "";
  }

  void blameLimit(const Exit& exit) {
    const std::string written = limitInTemplate(exit);
    const std::string* updates = annotation(kVpaUpdates);
    const std::string* defaults = annotation(kLimitRanger);
    const Object* top = inquest_.objectOf(death_.lineage.back());
    const Object* vertical = top != nullptr ? inquest_.evaluation.facts().verticalScalerOf(*top) : nullptr;
    const bool mayResize = vertical != nullptr && vertical->as<VerticalScaler>()->updateMode != "Off";
    if ((updates != nullptr &&
         (mentions(*updates, "memory limit") || (mentions(*updates, "memory") && !written.empty()))) ||
        (mayResize && !written.empty())) {
      const std::string name = updates != nullptr ? textAfter(*updates, "updated by ") : vertical->name;
      problem_.detail += fmt::format("; VerticalPodAutoscaler (VPA) {} set that limit", name);
      advise(
          fmt::format("set minAllowed.memory in VerticalPodAutoscaler {} above {}, or controlledValues: RequestsOnly",
                      name, exit.memoryLimit));
    }
    if (const std::string before = limitBeforeAutopilot(exit); !before.empty()) {
      problem_.detail += fmt::format("; GKE Autopilot set that limit, where {} was written", before);
      advise(fmt::format("request more than {} of memory, since Autopilot sets the limit to the request",
                         exit.memoryLimit));
    } else if (!written.empty()) {
      problem_.detail += "; its template says " + written;
      // Autopilot's nodes are named so.
      if (problem_.remedies.empty() && death_.node.starts_with("gk3-")) {
        problem_.detail += ", and GKE Autopilot sets a limit to the request";
        advise(fmt::format("request more than {} of memory", exit.memoryLimit));
      }
    } else if (defaults != nullptr && mentions(*defaults, "memory limit for container " + exit.container)) {
      problem_.detail += "; that is the default of the namespace's LimitRange";
    }
    if (problem_.remedies.empty())
      advise(fmt::format("give container {} a memory limit above {}", exit.container, exit.memoryLimit));
  }

  const Death& death_;
  const Inquest& inquest_;
  Problem& problem_;
  std::optional<EffectiveWorkload> workload_;
};

}  // namespace

std::vector<Taint> noExecuteTaintsOf(const Record* node) {
  std::vector<Taint> taints;
  if (node == nullptr) return taints;
  for (const Value& taint : node->spec["taints"].items()) {
    if (taint["effect"].text == kNoExecute)
      taints.push_back({taint["key"].text, taint["value"].text, taint["effect"].text});
  }
  return taints;
}

void explain(const Death& death, const Inquest& inquest, Problem& problem) {
  DeathExplainer(death, inquest, problem).run();
}

}  // namespace podberth::incidents
