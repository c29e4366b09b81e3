#include "rules/model/fleet.h"

#include <fmt/format.h>

namespace podberth {

Fleet::Fleet(std::vector<Pool> pools, std::vector<Pool> nodes)
    : known_(!pools.empty()),
      pools_(std::move(pools)),
      listedNodes_(std::make_shared<const std::vector<Pool>>(std::move(nodes))) {
  for (const Pool& node : *listedNodes_) nodes_.push_back(&node);
  fold();
}

void Fleet::fold() {
  folded_ = std::ranges::any_of(pools_, &Pool::isObserved) ? foldAlike(pools_) : std::vector<Pool>();
}

Fleet Fleet::withNodes(std::vector<const Pool*> nodes) const {
  Fleet fleet = *this;
  fleet.nodes_ = std::move(nodes);
  if (!known_) {
    fleet.pools_ = groupNodes(fleet.nodes_);
    fleet.known_ = !fleet.pools_.empty();
    fleet.fold();
  }
  return fleet;
}

Fleet Fleet::without(const Removals& removals) const {
  StringViews names;
  for (const Pool& pool : pools_) names.emplace_back(pool.name);
  for (const std::string& name : removals.pools) {
    if (!contains(names, name))
      throw InputError({}, fmt::format("there is no pool {} to take away", name),
                       names.empty() ? "give the pools with --pools" : suggestion(name, names));
  }
  Fleet fleet = *this;
  std::erase_if(fleet.pools_, [&](const Pool& pool) { return contains(removals.pools, pool.name); });
  fleet.fold();
  return fleet;
}

}  // namespace podberth
