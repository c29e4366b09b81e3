#pragma once

#include <vector>

#include "rules/engine/rule.h"

// Questions about a workload and its class that several rules ask.
namespace podberth {

using Classes = std::vector<const WorkloadClass*>;

// The taints of its class that keep it off that class's nodes.
std::vector<Taint> missingClassTaints(const EffectiveWorkload& workload, const Policy& policy);
// Its pod as it would be with those tolerated.
Pod withClassTolerations(const EffectiveWorkload& workload, const Policy& policy);
// Whether only nodes of these classes can meet the alternative.
bool confines(const Alternative& alternative, const Classes& classes);
// Whether the pool has the labels of one of the classes or, for a class with no labels, its taints.
bool carries(const Pool& pool, const Classes& classes);
bool isSystemPool(const Pool& pool, const Policy& policy);
// By the policy's off switch: a required affinity for a class that no node has.
bool isSwitchedOff(const EffectiveWorkload& workload, const Policy& policy);

// A required node affinity being tightened, as edits and as the pod that results.
struct Tightening {
  Edits edits;
  Pod pod;

  // Adds the conditions to the alternative's term, or makes the first term.
  void require(const Alternative& alternative, const Requirements& conditions);
  // As the finding's fix, or else says why the pod would then have nowhere to run.
  void offer(const EffectiveWorkload& workload, Finding& finding, const Context& context);
};
// Whether the fixed pod still has a node. If not, the fix is not offered.
bool leavesSomewhereToRun(const EffectiveWorkload& workload, const Pod& fixed, const Context& context);
// The pod on which to try a fix: the class's tolerations count, since their own fix always comes along.
Pod podForFix(const EffectiveWorkload& workload, const Context& context);

}  // namespace podberth
