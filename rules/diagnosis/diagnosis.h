#pragma once

#include <string>
#include <vector>

#include "rules/diagnosis/node_statuses.h"
#include "rules/diagnosis/steps.h"

namespace podberth {

// What one more node of a pool would do for the pod.
struct ScaleUp {
  const NodeGroup* nodeGroup = nullptr;
  const NodeTemplate* node = nullptr;  // the one that comes nearest
  FilterResult fit;

  bool helps() const { return fit.fits() && !nodeGroup->isFull(); }
};

// Steps after which the filters have passed the pod on `node`.
struct Remedy {
  std::vector<Step> steps;
  std::string node;
};

// A node on which the pod would fit if these pods of lower priority were evicted.
struct Preemption {
  NodeIndex node = kNoNode;
  std::vector<const PodInfo*> victims;
};

// All but the standing is worked out only for a pod that fits no node.
struct Diagnosis {
  NodeStatuses statuses;
  std::vector<ScaleUp> scaleUps;
  std::optional<Preemption> preemption;
  std::vector<Remedy> remedies;  // the smallest first
};

// Says why pods have no node, and what would give them one.
class Diagnoser {
 public:
  // The evaluation must outlive it, and it the diagnoses.
  explicit Diagnoser(Evaluation& evaluation) : evaluation_(evaluation), queue_(evaluation) {}

  const SchedulingQueue& queue() const { return queue_; }
  Diagnosis diagnose(const PodInfo& pod, bool inFull);

 private:
  const std::vector<NodeGroup>& nodeGroups();

  Evaluation& evaluation_;
  SchedulingQueue queue_;
  std::optional<std::vector<NodeGroup>> nodeGroups_;
};

std::string describe(const ScaleUp& scaleUp);
std::string describe(const Remedy& remedy);

}  // namespace podberth
