#include "webhook/admission/surroundings.h"

namespace podberth {

bool neverAllowsEviction(const DisruptionBudget& budget) {
  constexpr std::int64_t kVeryMany = 1'000'000;
  return (budget.minAvailable || budget.maxUnavailable) && budget.disruptionsAllowed(kVeryMany) == 0;
}

FactsPtr factsAround(const Object* object, bool isPod, const Surroundings& surroundings) {
  Objects objects;
  if (object != nullptr) objects.push_back(object);
  for (const auto& related : surroundings.objects) {
    // A Pod has had what its Namespace adds, and the API server weighs it against the quotas itself.
    if (isPod && (related->as<Namespace>() != nullptr || related->as<Quota>() != nullptr)) continue;
    // A budget can be deleted, so it must not keep a fix from a pod.
    if (object == nullptr && related->as<DisruptionBudget>() != nullptr) continue;
    objects.push_back(related.get());
  }
  ListedKinds listedKinds{.withheld = surroundings.unknown};
  if (isPod || !surroundings.watched) listedKinds.withheld.insert("ResourceQuota");
  return std::make_shared<const ClusterFacts>(std::move(objects), std::move(listedKinds));
}

}  // namespace podberth
