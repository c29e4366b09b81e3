#include <fmt/format.h>

#include "rules/incidents/death.h"

namespace podberth::incidents {
namespace {

constexpr Time kHour = 3600;
constexpr std::size_t kMostEvidence = 4;

bool isMoreTelling(const Trace* trace, const Trace* than) {
  return trace != nullptr && (than == nullptr || trace < than);
}

void adopt(const Trace& trace, Death& death) {
  death.cause = trace.cause;
  death.killer = trace.killer;
  death.how = trace.how;
}

// A StatefulSet's pods come back under the same name.
bool isAbout(const Event& event, const PodRecord& pod) {
  return event.uid.empty() || pod.uid.empty() ? event.at >= pod.createdAt : event.uid == pod.uid;
}

std::string nodeNamedIn(const std::vector<const Event*>& events) {
  std::string node;
  for (const Event* event : events) {
    if (event->reason == "Scheduled") node = textAfter(event->message, " to ");
    if (event->reason == "Preempted" && node.empty()) node = textAfter(event->message, " on node ");
  }
  return node;
}

class DeathFinder {
 public:
  explicit DeathFinder(const Inquest& inquest) : inquest_(inquest), history_(inquest.history) {}

  void run(Problems& problems) {
    for (const PodRecord* pod : history_.pods()) {
      if (pod->trouble && history_.eventsOf(pod->key).empty()) examine(pod->key, pod, {});
    }
    for (const Events events : history_.eventsByObject()) {
      if (events.front()->about.kind == "Pod") examineEachPodIn(events);
    }
    Problems found;
    for (auto& [key, group] : groups_) found.push_back(problemOf(group));
    for (const Record* job : history_.ofKind("Job")) addFailure(*job, found);
    for (const Events events : history_.eventsByObject()) addGoneJob(events, found);
    for (Problem& problem : found) {
      if (!problem.cause.empty()) problems.push_back(std::move(problem));
    }
  }

 private:
  struct Group {
    Death latest;
    Strings pods;
    Strings others;  // how the rest died, where that differs
    std::size_t number = 0;
  };
  struct NodeFate {
    const Trace* trace = nullptr;
    Time at = 0;
    std::string evidence;
    Time until = 0;  // when a cordon was lifted
  };

  void examineEachPodIn(Events events) {
    const ObjectKey& key = events.front()->about;
    const PodRecord* pod = history_.findPod(key);
    std::vector<const Event*> own;
    std::map<std::string_view, std::vector<const Event*>> earlier;
    for (const Event* event : events)
      (pod != nullptr && isAbout(*event, *pod) ? own : earlier[event->uid]).push_back(event);
    if (pod != nullptr) examine(key, pod, own);
    for (const auto& [uid, theirs] : earlier) examine(key, nullptr, theirs);
  }

  void examine(const ObjectKey& key, const PodRecord* pod, const std::vector<const Event*>& events) {
    const PodTrouble* trouble = pod != nullptr ? pod->trouble.get() : nullptr;
    const bool hasEnded = pod == nullptr || pod->isFinished() || pod->isTerminating() ||
                          (trouble != nullptr && !trouble->disruption.empty());
    Death death{.pod = pod, .node = pod != nullptr ? pod->node : nodeNamedIn(events)};
    const Trace* best = nullptr;
    const auto consider = [&](const Trace* trace, const std::string& message, Time at, const Event* event) {
      if (trace == nullptr || (trace != best && !isMoreTelling(trace, best))) return;
      std::tie(best, death.message, death.event) = std::tuple(trace, message, event);
      if (at != 0) death.at = at;
    };
    if (trouble != nullptr && !trouble->disruption.empty()) {
      consider(podTrace(trouble->disruption, trouble->disruptionMessage), trouble->disruptionMessage,
               trouble->disruptedAt, nullptr);
      death.evidence.push_back(fmt::format("DisruptionTarget {} on {}{}{}", trouble->disruption, key.title(),
                                           trouble->disruptionMessage.empty() ? "" : ": ", trouble->disruptionMessage));
      death.how = "was disrupted, for the reason " + trouble->disruption;
    }
    if (trouble != nullptr && !trouble->reason.empty()) {
      consider(podTrace(trouble->reason, trouble->message), trouble->message, 0, nullptr);
      death.evidence.push_back(fmt::format("status {} on {}: {}", trouble->reason, key.title(), trouble->message));
      if (pod->phase == "Failed") death.how = "failed, for the reason " + trouble->reason;
    }
    const Event* probe = nullptr;
    for (const Event* event : events) {
      const Trace* trace = podTrace(event->reason, event->message, event->source);
      if (trace != nullptr && trace->killer == Killer::Probe) {
        probe = event;
      } else if (hasEnded) {
        consider(trace, event->message, event->at, event);
      }
    }
    if (best != nullptr) adopt(*best, death);
    if (death.event != nullptr) death.evidence.push_back(death.event->quoted());
    if (death.at == 0 && trouble != nullptr) death.at = trouble->changedAt;
    if (best == nullptr && probe == nullptr && death.how.empty() && pod != nullptr && trouble == nullptr) return;

    blameNode(death, events);
    if (!death.how.empty()) {
      record(key, std::move(death));
      return;
    }
    if (probe != nullptr) recordProbe(key, death, *probe, events);
    for (const Exit& exit : trouble != nullptr ? std::span(trouble->exits) : std::span<const Exit>()) {
      const bool wasProbed = probe != nullptr && textAfter(probe->message, "Container ") == exit.container;
      if (exit.reason == "OOMKilled" || (!wasProbed && isWorthTelling(exit, *pod))) recordExit(key, death, exit);
    }
    if (pod != nullptr && pod->phase == "Failed" && !pod->isTerminating() && probe == nullptr && trouble != nullptr &&
        trouble->exits.empty()) {
      death.how = "failed, and its status does not say why";
      record(key, std::move(death));
    }
  }

  // Most clusters have pods that crashed once, long ago. And a pod that is deleted may well exit with an error.
  bool isWorthTelling(const Exit& exit, const PodRecord& pod) const {
    if (pod.isTerminating() || pod.phase == "Succeeded") return false;
    return !pod.isReady || inquest_.picksName || exit.at + kHour >= history_.latest();
  }

  const NodeFate& fateOf(const std::string& name) {
    const auto [entry, isNew] = fates_.try_emplace(name);
    NodeFate& fate = entry->second;
    if (!isNew) return fate;
    const ObjectKey key{"Node", "", name};
    if (const Record* node = history_.find(key)) {
      Strings taints;
      if (node->spec["unschedulable"].isTrue()) taints.push_back(cordonTaint().key);
      for (const Value& taint : node->spec["taints"].items()) taints.push_back(taint["key"].text);
      for (const std::string& taint : taints) {
        if (const Trace* trace = nodeTrace(taint); isMoreTelling(trace, fate.trace))
          fate = {trace, 0, fmt::format("Node {} is marked {}", name, taint)};
      }
    }
    for (const Event* event : history_.eventsOf(key)) {
      const Trace* trace = nodeTrace(event->reason, event->message);
      if (isMoreTelling(trace, fate.trace) || (trace == fate.trace && fate.until != 0))
        fate = {trace, event->at, event->quoted()};
      if (event->reason == "NodeSchedulable" && fate.trace == nodeTrace("NodeNotSchedulable")) fate.until = event->at;
    }
    return fate;
  }

  bool isSpotNode(const std::string& name) const {
    const auto* node = inquest_.evaluation.facts().find<Pool>({}, {"Node", name});
    return node != nullptr && node->shapes.front().spot;
  }

  // The Eviction API does not record its caller, and a kubelet does not know why it is shut down.
  void blameNode(Death& death, const std::vector<const Event*>& events) {
    if (death.node.empty()) return;
    const Record* node = history_.find({"Node", "", death.node});
    const Value& silence = node != nullptr ? node->condition("Ready", "Unknown") : Value::null();
    const auto isOutage = [](const Taint& taint) {
      return taint.key == "node.kubernetes.io/unreachable" || taint.key == "node.kubernetes.io/not-ready" ||
             taint.key == "node.kubernetes.io/out-of-service";
    };
    const std::vector<Taint> taints =
        death.killer == Killer::TaintManager ? noExecuteTaintsOf(node) : std::vector<Taint>();
    if (!taints.empty() && std::ranges::all_of(taints, isOutage)) {
      adopt(*podTrace("NodeLost", ""), death);
      death.how = "was deleted, since the node is down and has the taint " + taints.front().text();
    } else if (death.how.empty() && !silence.isNull() && death.pod != nullptr && !death.pod->isFinished()) {
      adopt(*podTrace("NodeLost", ""), death);
      death.at = timeOf(silence["lastTransitionTime"]);
      death.evidence.push_back(fmt::format("Ready is Unknown on Node {}: {}", death.node, silence["message"].text));
    }
    const NodeFate& fate = fateOf(death.node);
    const Event* stop = death.how.empty() && death.pod == nullptr ? lastEvent(events, "Killing") : nullptr;
    const Time at = stop != nullptr ? stop->at : death.at;
    constexpr Time kLeeway = 60;
    const bool wasThen = at == 0 || (at + kLeeway >= fate.at && (fate.until == 0 || at <= fate.until));
    const bool wentWithNode = death.killer == Killer::NodeLoss || death.killer == Killer::TaintManager ||
                              death.killer == Killer::Karpenter || stop != nullptr;
    if (fate.trace != nullptr && wasThen &&
        (death.killer == Killer::EvictionApi || (wentWithNode && fate.trace->killer == Killer::Spot))) {
      adopt(*fate.trace, death);
      death.at = at;
      death.evidence.push_back(fate.evidence);
    } else if (death.killer == Killer::NodeLoss && isSpotNode(death.node)) {
      death.cause = "spot";
      death.killer = Killer::Spot;
      death.how += "; it is a spot node, and that is how a reclaim looks";
    }
  }

  void recordProbe(const ObjectKey& key, Death death, const Event& killing, const std::vector<const Event*>& events) {
    adopt(*podTrace(killing.reason, killing.message), death);
    death.at = killing.at;
    death.evidence.push_back(killing.quoted());
    const Event* failure = nullptr;
    for (const Event* event : events) {
      if (event->reason == "Unhealthy" && !event->message.starts_with("Readiness")) failure = event;
    }
    if (failure != nullptr) death.evidence.push_back(failure->quoted());
    record(key, std::move(death));
  }

  void recordExit(const ObjectKey& key, Death death, const Exit& exit) {
    death.exit = &exit;
    if (exit.at != 0) death.at = exit.at;
    if (exit.reason == "OOMKilled") death.cause = "oom-killed";
    const std::string& waiting = death.pod->trouble->waiting;
    death.evidence.push_back(fmt::format(
        "container {} of {}: {}{}{}{}", exit.container, key.title(),
        exit.reason.empty() && exit.code == 0 ? "" : fmt::format("{} with exit code {}, ", exit.reason, exit.code),
        counted(static_cast<std::size_t>(std::max<std::int64_t>(exit.restarts, 0)), "restart"),
        waiting.empty() ? "" : ", now in ", waiting));
    record(key, std::move(death));
  }

  void record(const ObjectKey& key, Death death) {
    death.lineage = history_.lineageOf(key);
    if (!inquest_.asksAbout(death.lineage) && !(inquest_.covers(key.inNamespace) && inquest_.picks(death.node))) return;
    const std::pair name(death.lineage.back(), death.cause);
    if (death.lineage.size() > 1 && death.lineage[1].kind == "Job") causesOfJob_[death.lineage[1]].insert(name);
    Group& group = groups_[name];
    const bool isFirst = group.pods.empty();
    if (isFirst || group.pods.back() != key.path()) group.pods.push_back(key.path());
    if (isFirst || death.at > group.latest.at) std::swap(group.latest, death);
    if (!isFirst && death.killer != group.latest.killer && group.others.size() < kMostEvidence)
      addUnique(group.others, "another pod " + death.how);
  }

  Problem problemOf(Group& group) {
    const Death& death = group.latest;
    group.number = made_++;
    Problem problem{.problem = "died", .cause = death.cause, .subject = death.lineage.back(), .at = death.at};
    const bool livesOn = death.killer == Killer::Probe || (death.exit != nullptr && !death.pod->isFinished());
    const std::string pods = group.pods.size() == 1 ? "a pod" : counted(group.pods.size(), "pod");
    problem.headline = (livesOn ? "had a container die in " : "lost ") + pods;
    if (death.lineage.size() == 1) problem.headline = livesOn ? "had a container die" : "died";
    problem.evidence = death.evidence;
    problem.evidence.insert(problem.evidence.end(), group.others.begin(), group.others.end());
    problem.pods = std::move(group.pods);
    explain(death, inquest_, problem);
    return problem;
  }

  void addFailure(const Record& job, Problems& found) {
    const Value& failed = job.condition("Failed", "True");
    const Value& failure = failed.isNull() ? job.condition("FailureTarget", "True") : failed;
    if (failure.isNull()) return;
    const std::string said =
        fmt::format("{} has failed with {}: {}", job.key.title(), failure["reason"].text, failure["message"].text);
    const bool isLate = failure["reason"].text == "DeadlineExceeded";
    bool isExplained = false;
    for (const auto& name : causesOfJob_[job.key]) {
      Problem& problem = found[groups_.at(name).number];
      // The Job stops its own pods at its deadline, so how they exit says nothing.
      if (isLate && problem.cause == "unknown" && problem.subject == job.key) problem.cause = {};
      if (isLate || problem.evidence.size() > kMostEvidence) continue;
      isExplained = true;
      problem.evidence.push_back(said);
      const bool wasDisrupted = groups_.at(name).latest.exit == nullptr && problem.cause != "unknown" &&
                                problem.cause != "probe" && problem.cause != "deadline" &&
                                groups_.at(name).latest.killer != Killer::StorageLimit;
      if (wasDisrupted && !job.spec.has("podFailurePolicy"))
        addUnique(problem.remedies, std::string("give the Job a podFailurePolicy that ignores DisruptionTarget, so "
                                                "that this does not use up its backoffLimit"));
    }
    if (isExplained || (!isLate && !causesOfJob_[job.key].empty())) return;
    const std::string& seconds = job.spec["activeDeadlineSeconds"].text;
    addFailedJob(job.key,
                 {.cause = isLate ? "deadline" : "unknown",
                  .at = timeOf(failure["lastTransitionTime"]),
                  .detail = isLate ? fmt::format("it ran past its activeDeadlineSeconds of {}", seconds)
                                   : fmt::format("{}; no pod of it shows why, and {}", failure["reason"].text,
                                                 inquest_.whyNoEvent()),
                  .evidence = {said}},
                 found);
  }

  void addGoneJob(Events events, Problems& found) {
    const ObjectKey& key = events.front()->about;
    const Event* late = key.kind == "Job" ? lastEvent(events, "DeadlineExceeded") : nullptr;
    if (late == nullptr || history_.find(key) != nullptr) return;
    addFailedJob(key,
                 {.cause = "deadline",
                  .at = late->at,
                  .detail = "it ran past its activeDeadlineSeconds",
                  .evidence = {late->quoted()}},
                 found);
  }

  // The Jobs of one CronJob share an entry, which shows the latest.
  void addFailedJob(const ObjectKey& job, Problem problem, Problems& found) {
    const std::vector<ObjectKey> lineage = history_.lineageOf(job);
    if (!inquest_.asksAbout(lineage)) return;
    problem.problem = "died";
    problem.subject = lineage.back();
    problem.headline = lineage.size() == 1 ? "failed" : fmt::format("had its Job {} fail", job.name);
    if (problem.cause == "deadline")
      problem.remedies = {"raise activeDeadlineSeconds, which also counts the time that its pods wait for a node"};
    const auto [entry, isNew] = groups_.try_emplace({problem.subject, problem.cause});
    if (isNew) {
      entry->second.number = found.size();
      found.push_back(std::move(problem));
    } else if (Problem& known = found[entry->second.number]; problem.at > known.at || known.cause.empty()) {
      problem.pods = std::move(known.pods);
      known = std::move(problem);
    }
  }

  using GroupName = std::pair<ObjectKey, std::string_view>;

  const Inquest& inquest_;
  const History& history_;
  std::map<GroupName, Group> groups_;
  std::map<ObjectKey, std::set<GroupName>> causesOfJob_;
  std::unordered_map<std::string, NodeFate> fates_;
  std::size_t made_ = 0;
};

}  // namespace

void findDeaths(const Inquest& inquest, Problems& problems) { DeathFinder(inquest).run(problems); }

}  // namespace podberth::incidents
