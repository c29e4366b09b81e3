#pragma once

#include <optional>
#include <vector>

#include "rules/schedule/amounts.h"
#include "rules/schedule/tenant.h"

namespace podberth {

// How much of one resource a node has, and how much its pods have asked for.
struct Room {
  std::string_view resource;
  std::optional<Quantity> size;  // empty if the node does not list it
  Quantity used;
  std::optional<Quantity> least;  // where the size is an estimate, the low end of its range
  Quantity agents;                // of that, what the provider's DaemonSets may take beyond those that are here

  // What it has for certain.
  std::optional<Quantity> sure() const {
    return least ? std::max(*least - std::max(agents, Quantity()), Quantity()) : size;
  }
};

// A node and the pods on it. An empty node of a pool is the simplest.
class NodeState {
 public:
  // The shape, and every pod that is added, must outlive it.
  explicit NodeState(const NodeShape& shape);

  void add(const Tenant& tenant);
  void remove(const Tenant& tenant);

  const NodeShape& shape() const { return *shape_; }
  const std::vector<const Tenant*>& pods() const { return pods_; }
  // Those that hold a host port, a claim or the whole node.
  const std::vector<const Tenant*>& holders() const { return holders_; }
  bool holdsOnlyDaemons() const { return daemons_ == pods_.size(); }
  Room room(std::string_view resource) const;
  const std::vector<Room>& rooms() const { return rooms_; }
  Vacancy vacancy() const;

 private:
  Room& roomFor(std::string_view resource);
  void account(const Tenant& tenant, std::int64_t sign);

  const NodeShape* shape_;
  std::vector<Room> rooms_;
  std::vector<const Tenant*> pods_;
  std::vector<const Tenant*> holders_;
  std::size_t daemons_ = 0;
};

}  // namespace podberth
