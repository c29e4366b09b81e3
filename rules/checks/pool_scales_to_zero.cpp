#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/checks/support/classes.h"

namespace podberth {
namespace {

void checkStandingNodes(Context& context) {
  for (const WorkloadClass& one : context.policy.classes) {
    if (!one.standingNode) continue;
    const Classes own = context.policy.ownClasses(one);
    std::vector<const Pool*> pools;
    for (const Pool& pool : context.pools->all()) {
      if (carries(pool, own)) pools.push_back(&pool);
    }
    if (pools.empty() || std::ranges::any_of(pools, [](const Pool* pool) { return pool->minNodes != 0; })) continue;
    const Pool& pool = *pools.front();
    context
        .report(pool, pool.minNodesLocation.source ? pool.minNodesLocation : pool.location,
                fmt::format("may scale to zero, but class {} needs a standing node; its next pod will wait for a new "
                            "node and a cold image pull",
                            one.name))
        .advise("keep at least one node in the pool");
  }
}

}  // namespace

const Rule kPoolScalesToZero{
    .id = "pool-scales-to-zero",
    .severity = Severity::Warning,
    .summary = "A class needs a standing node and all its pools may be empty.",
    .explanation =
        "A class with `standingNode: true` counts on a node being there, as when a very large image is pulled ahead of "
        "time. From zero, the first pod waits for both the node and the image, and its client may give up.",
    .remedy = "Set the minimum of one of the class's pools to 1 or more.",
    .needsPools = true,
    .onFleet = checkStandingNodes,
};

}  // namespace podberth
