#pragma once

#include <string>
#include <vector>

#include "rules/autoscaler/drainability.h"
#include "rules/autoscaler/node_group.h"

namespace podberth {

using PendingPods = std::vector<const PodTraits*>;

// What podberth asks of a node autoscaler.
struct Autoscaler {
  // The nodes that it could add to a pool that has these Nodes. `pods`, if given, are those that need a node.
  std::vector<NodeTemplate> (*templatesFor)(const Pool& pool, const std::vector<const Pool*>& nodes,
                                            const PendingPods* pods);
  // Every reason for which it would keep a node that runs this workload, the most telling first.
  std::vector<DrainBlock> (*drainBlocksOf)(const EffectiveWorkload& workload, const Evaluation& evaluation);
};

extern const Autoscaler kClusterAutoscaler;
extern const Autoscaler kKarpenter;

inline const Autoscaler& autoscalerOf(const Pool& pool) {
  return pool.autoscaler == AutoscalerKind::Karpenter ? kKarpenter : kClusterAutoscaler;
}

// One for each zone and machine that the pool's file allows. With `pods`, also for each value of a label that they
// read.
std::vector<NodeTemplate> declaredTemplates(const Pool& pool, const PendingPods* pods);
NodeShape inZone(NodeShape shape, const std::string& zone);

}  // namespace podberth
