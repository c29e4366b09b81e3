#include <fmt/format.h>

#include "rules/checks/catalog.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

void checkPoolValid(const Pool& pool, Context& context) {
  for (auto declared = pool.declaredTaints.begin(); declared != pool.declaredTaints.end(); ++declared) {
    const Taint& taint = declared->taint;
    const bool repeated = std::any_of(pool.declaredTaints.begin(), declared, [&](const DeclaredTaint& earlier) {
      return earlier.taint.key == taint.key && earlier.taint.effect == taint.effect;
    });
    const std::optional<std::string> fault = repeated ? "its key and effect are used twice" : taint.fault();
    if (!fault) continue;
    context
        .report(pool, declared->location,
                fmt::format("will be rejected for its taint {}: {}", inQuotes(taint.text()), *fault))
        .advise(repeated ? "keep one taint for each key and effect" : "write it as key=value:NoSchedule")
        .path = declared->path;
  }
  if (pool.minNodes && pool.maxNodes && *pool.minNodes > *pool.maxNodes) {
    context
        .report(pool, pool.minNodesLocation.source ? pool.minNodesLocation : pool.location,
                fmt::format("will be rejected: its minimum of {} nodes is above its maximum of {}", *pool.minNodes,
                            *pool.maxNodes))
        .advise("lower the minimum, or raise the maximum");
  }
}

}  // namespace

const Rule kPoolInvalid{
    .id = "pool-invalid",
    .severity = Severity::Error,
    .summary = "A Node or pool has a malformed or repeated taint, or a minimum above its maximum.",
    .explanation = "The API server or the cloud refuses it, or its nodes fail to register.",
    .remedy = "Write each taint once, as `key=value:Effect`, and keep the minimum at or below the maximum.",
    .example = R"(
# app.yaml
  apiVersion: v1
  kind: Node
  metadata: {name: node-1}
  spec:
-   taints: [{key: gpu, effect: NO_SCHEDULE}]
+   taints: [{key: gpu, effect: NoSchedule}]
)",
    .onPool = checkPoolValid,
};

}  // namespace podberth
