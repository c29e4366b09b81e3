#include "rules/checks/support/typing_slips.h"

#include <fmt/format.h>
#include <algorithm>
#include "rules/model/eviction.h"

namespace podberth {

namespace {

// The fields of a pod spec and of metadata that hold one value, as a label does.
bool isScalarField(std::string_view key) {
  static const StringViews kFields{"activeDeadlineSeconds",
                                   "automountServiceAccountToken",
                                   "dnsPolicy",
                                   "enableServiceLinks",
                                   "hostIPC",
                                   "hostNetwork",
                                   "hostPID",
                                   "hostUsers",
                                   "hostname",
                                   "hostnameOverride",
                                   "nodeName",
                                   "preemptionPolicy",
                                   "priority",
                                   "priorityClassName",
                                   "restartPolicy",
                                   "runtimeClassName",
                                   "schedulerName",
                                   "serviceAccount",
                                   "serviceAccountName",
                                   "setHostnameAsFQDN",
                                   "shareProcessNamespace",
                                   "subdomain",
                                   "terminationGracePeriodSeconds",
                                   "name",
                                   "generateName",
                                   "namespace",
                                   "uid",
                                   "resourceVersion",
                                   "generation",
                                   "selfLink",
                                   "creationTimestamp",
                                   "deletionTimestamp",
                                   "deletionGracePeriodSeconds"};
  return contains(kFields, key);
}

struct Slips {
  const Workload& workload;
  Reporter& reporter;

  // A custom resource has fields unknown to us, so there only a key with a prefix is surely a label.
  void besideEmptyMap(const Field& parent, std::string_view name) const {
    const Value* map = parent->find(name);
    if (map == nullptr || !map->isNull() || map == &parent->children.back()) return;
    const Value& next = *std::next(map);
    if (next.isCollection() || next.isNull() ||
        (workload.site->isBuiltIn() ? isScalarField(next.key) : !mentions(next.key, "/")))
      return;
    reporter
        .report(workload, parent.path() / next.key,
                fmt::format("has {} beside its empty {}, and not in it; kubectl rejects the field, and other clients "
                            "drop it unseen",
                            next.key, name))
        .advise(fmt::format("indent it under {}", name));
  }

  bool decidesPlacement(std::string_view key) const {
    static const StringViews kKeys{"tolerations",
                                   "nodeSelector",
                                   "affinity",
                                   "topologySpreadConstraints",
                                   "priorityClassName",
                                   "runtimeClassName",
                                   "resources",
                                   "containers",
                                   "labels",
                                   "annotations"};
    return contains(kKeys, key) || key == reporter.policy.classLabel || contains(evictionKeys(), key);
  }

  static bool holdsRepeat(const Value& value) {
    return value.repeated || std::ranges::any_of(value.children, holdsRepeat);
  }

  void repeats(const Field& parent, bool inPlacement) const {
    for (const Field& child : parent->isList() ? parent.items() : parent.members()) {
      const bool decides = inPlacement || decidesPlacement(child->key);
      if (child->repeated && decides) {
        reporter.report(workload, child.path(), fmt::format("has {} twice, and only the last counts", child->key))
            .advise("merge the two")
            .atMost(Severity::Warning);
      }
      const bool holdsOtherThings = child->key == "containers" || child->key == "labels" || child->key == "annotations";
      if (holdsRepeat(*child)) repeats(child, decides && !holdsOtherThings);
    }
  }
};

}  // namespace

void checkTypingSlips(const PodLayers& layers, const Field& layer, const Workload& workload, Reporter& reporter) {
  const Slips slips{workload, reporter};
  slips.besideEmptyMap(layers.specOf(layer), "nodeSelector");
  for (const char* name : {"labels", "annotations"}) slips.besideEmptyMap(layer["metadata"], name);
  if (Slips::holdsRepeat(*layer)) slips.repeats(layer, false);
}

}  // namespace podberth
