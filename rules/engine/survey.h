#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "rules/engine/rule.h"

namespace podberth {

// The rules that need an object's tree. Safe to call from several threads.
void checkTree(const ObjectTree& tree, const Policy& policy, Catalog catalog, Findings& findings);

// Objects that are deployed together, with the pools that they will run on.
class Survey {
 public:
  enum class View : std::uint8_t {
    Files,      // Nodes among the objects stand in for pools, and the pools themselves are judged
    Admission,  // one object; the policy's pools are not its fault
  };

  // The objects and the policy must outlive it.
  Survey(std::span<Object* const> objects, const Policy& policy, View view);

  // Judges `subjects`, and whatever belongs to no one object. The other objects are only context.
  void check(Catalog catalog, std::span<Object* const> subjects, Findings& findings) const;
  Context contextFor(const Rule& rule, Findings& findings) const;
  bool canRun(const Rule& rule) const;
  // Where Nodes stand in for pools: throws InputError if the policy takes away a pool that they do not form.
  void requireRemovedPools() const;

  const Policy& policy() const { return *policy_; }
  const Inventory& inventory() const { return inventory_; }
  bool hasPools() const { return cluster_.has_value(); }
  const std::vector<Pool>& pools() const { return policy_->poolsGiven ? policy_->pools : fromNodes_; }

 private:
  void checkObject(const Rule& rule, const Object& object, Context& context, Findings& findings) const;

  const Policy* policy_;
  View view_;
  Inventory inventory_;
  std::vector<Pool> fromNodes_;
  Strings nodePoolNames_;  // before any were taken away
  std::vector<Pool> folded_;
  std::optional<Cluster> cluster_;
};

// Reports each cause once: drops repeats, and findings that only follow from another one. Comes after waivers and
// baselines, since a cause that is not shown must not hide its effects.
void dropConsequences(Findings& findings);

}  // namespace podberth
