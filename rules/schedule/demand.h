#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "rules/schedule/amounts.h"
#include "rules/schedule/selection.h"

namespace podberth {

// All that a defaulted pod asks of a node by itself. The filters that need no other node read nothing else, so equal
// demands have equal answers.
struct Demand {
  explicit Demand(const Pod& pod);

  Resources requests;  // rounded up as the scheduler does, and without zeros
  Amounts amounts;     // of those
  std::vector<Alternative> alternatives;
  std::vector<Toleration> tolerations;
  std::vector<Preference> preferred;
  std::vector<HostPort> hostPorts;
  bool skipsScheduler = false;  // by nodeName
  bool isAdmitted = false;
  bool takesNode = false;

  auto operator<=>(const Demand&) const = default;
  // Whether nodes that differ only in name can get different answers.
  bool mindsNames() const;
  // By its own tolerations, or by those that the provider's admission plugins add.
  bool tolerates(const Taint& taint, Provider provider) const;
};

// Keeps one copy of each distinct demand, so that its address can stand for it.
class Demands {
 public:
  const Demand& keep(Demand demand) { return *distinct_.insert(std::move(demand)).first; }
  const Demand& of(const Pod& pod) { return keep(Demand(pod)); }
  // Quicker, for a pod that outlives this table.
  const Demand& ofLasting(const Pod& pod);

 private:
  std::set<Demand> distinct_;
  std::unordered_map<const Pod*, const Demand*> byPod_;
};

}  // namespace podberth
