#include "rules/schedule/node_state.h"

#include "rules/schedule/resources.h"

namespace podberth {

NodeState::NodeState(const NodeShape& shape) : shape_(&shape) {
  for (const auto& [resource, amount] : shape.size) rooms_.push_back({resource, asScheduled(resource, amount)});
}

Room NodeState::room(std::string_view resource) const {
  const auto found = std::ranges::find(rooms_, resource, &Room::resource);
  return found != rooms_.end() ? *found : Room{resource};
}

Room& NodeState::roomFor(std::string_view resource) {
  const auto found = std::ranges::find(rooms_, resource, &Room::resource);
  return found != rooms_.end() ? *found : rooms_.emplace_back(Room{resource});
}

void NodeState::add(const Tenant& tenant) {
  pods_.push_back(&tenant);
  if (tenant.workload->isDaemon()) ++daemons_;
  if (!tenant.demand->hostPorts.empty() || !tenant.mounts.empty()) holders_.push_back(&tenant);
  for (const auto& [resource, amount] : tenant.demand->requests) {
    Room& room = roomFor(resource);
    room.used = room.used + amount;
  }
}

void NodeState::remove(const Tenant& tenant) {
  std::erase(pods_, &tenant);
  if (tenant.workload->isDaemon()) --daemons_;
  std::erase(holders_, &tenant);
  for (const auto& [resource, amount] : tenant.demand->requests) {
    Room& room = roomFor(resource);
    room.used = room.used - amount;
  }
}

}  // namespace podberth
