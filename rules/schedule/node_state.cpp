#include "rules/schedule/node_state.h"

#include "rules/schedule/resources.h"

namespace podberth {

NodeState::NodeState(const NodeShape& shape) : shape_(&shape) {
  rooms_.reserve(shape.size.size());
  for (const auto& [resource, amount] : shape.size) rooms_.push_back({resource, asScheduled(resource, amount)});
  for (const auto& [resource, amount] : shape.estimate.least) roomFor(resource).least = amount;
  for (const auto& [resource, amount] : shape.estimate.agents) roomFor(resource).agents = amount;
}

Room NodeState::room(std::string_view resource) const {
  const auto found = std::ranges::find(rooms_, resource, &Room::resource);
  return found != rooms_.end() ? *found : Room{resource};
}

Vacancy NodeState::vacancy() const {
  Vacancy left;
  for (const auto& [resource, part] :
       {std::pair(kCpu, &Amounts::cpu), std::pair(kMemory, &Amounts::memory), std::pair(kPods, &Amounts::pods)}) {
    const Room one = room(resource);
    const std::int64_t used = Amounts::count(resource, one.used);
    left.most.*part = (one.size ? Amounts::count(resource, *one.size) : Amounts::kPlenty) - used;
    left.sure.*part = one.least ? Amounts::count(resource, *one.sure()) - used : left.most.*part;
  }
  return left;
}

Room& NodeState::roomFor(std::string_view resource) {
  const auto found = std::ranges::find(rooms_, resource, &Room::resource);
  return found != rooms_.end() ? *found : rooms_.emplace_back(Room{resource});
}

void NodeState::account(const Tenant& tenant, std::int64_t sign) {
  const bool isAgent = tenant.workload->isDaemon() && tenant.inNamespace == "kube-system";
  const auto charge = [&](std::string_view resource, Quantity amount) {
    Room& room = roomFor(resource);
    room.used = sign > 0 ? room.used + amount : room.used - amount;
    if (isAgent) room.agents = room.agents - (amount * sign);
  };
  for (const auto& [resource, amount] : tenant.demand->requests) charge(resource, amount);
  charge(kPods, Quantity::ofUnits(1));
}

void NodeState::add(const Tenant& tenant) {
  pods_.push_back(&tenant);
  if (tenant.workload->isDaemon()) ++daemons_;
  if (!tenant.demand->hostPorts.empty() || !tenant.mounts.empty() || tenant.demand->takesNode)
    holders_.push_back(&tenant);
  account(tenant, 1);
}

void NodeState::remove(const Tenant& tenant) {
  std::erase(pods_, &tenant);
  if (tenant.workload->isDaemon()) --daemons_;
  std::erase(holders_, &tenant);
  account(tenant, -1);
}

}  // namespace podberth
