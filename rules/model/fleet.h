#pragma once

#include <memory>
#include <set>
#include <vector>

#include "rules/model/pool.h"

namespace podberth {

// What a what-if takes away, by name.
struct Removals {
  Strings pools;
  Strings nodes;
  Strings zones;

  bool empty() const { return pools.empty() && nodes.empty() && zones.empty(); }
};

// The machines of one cluster. It never changes, so threads can share it.
class Fleet {
 public:
  // Nothing is known.
  Fleet() = default;
  // `nodes` are the Nodes behind those pools that came from a dump.
  // Start-up taints are left out of the pools, though a real Node keeps them.
  Fleet(std::vector<Pool> pools, std::vector<Pool> nodes, std::vector<OtherCapacity> others = {},
        std::vector<Pattern> startupTaints = {});

  // With the Nodes of the input, which must outlive the result. They stand in for pools if none were given.
  Fleet withNodes(std::vector<const Pool*> nodes) const;
  // With more pools, unless it has one of that name. One that was only seen as Nodes gives way, since these can grow.
  Fleet withPools(std::vector<Pool> pools, std::vector<OtherCapacity> others) const;
  // Throws InputError for a name that it does not have.
  Fleet without(const Removals& removals) const;

  // True even once every pool has been taken away.
  bool isKnown() const { return known_; }
  const std::vector<Pool>& pools() const { return pools_; }
  // The same, with Nodes that differ only in name as one pool.
  const std::vector<Pool>& distinctPools() const { return folded_.empty() ? pools_ : folded_; }
  const std::vector<OtherCapacity>& others() const { return others_; }
  // Whether this is the `name` of one of those, and that one was merely not read.
  bool isUnread(const std::string* name) const;
  // The first that any pool names.
  Provider provider() const { return provider_; }
  // The real Nodes, each as a pool of one.
  const std::vector<const Pool*>& nodes() const { return nodes_; }
  // Those that a pool file listed.
  const std::vector<Pool>& listedNodes() const { return *listedNodes_; }
  // Whether a what-if has taken this Node away.
  bool hasLost(std::string_view node) const { return lostNodes_.contains(node); }
  // For each pool, the Nodes that seem to be its own: by the provider's pool label, or else by the pool's labels.
  std::vector<std::vector<const Pool*>> nodesByPool() const;

 private:
  void settle();
  void requireKnown(const Removals& removals) const;

  bool known_ = false;
  Provider provider_ = Provider::None;
  std::vector<OtherCapacity> others_;
  std::vector<Pattern> startupTaints_;
  std::vector<Pool> pools_;
  std::vector<Pool> folded_;
  std::vector<const Pool*> nodes_;
  std::set<std::string, std::less<>> lostNodes_;
  std::shared_ptr<const std::vector<Pool>> listedNodes_ = std::make_shared<const std::vector<Pool>>();
};
using FleetPtr = std::shared_ptr<const Fleet>;

}  // namespace podberth
