#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "rules/engine/finding.h"
#include "rules/model/read_object.h"
#include "rules/schedule/cluster.h"
#include "rules/schedule/inventory.h"

namespace podberth {

// What a check reports through.
class Reporter {
 public:
  Reporter(const Policy& inForce, const Rule& rule, Findings& findings)
      : policy(inForce), rule_(rule), findings_(findings) {}

  // `statement` continues the subject's name: "has no class".
  Finding& report(const Workload& workload, Path path, std::string statement);
  Finding& report(const Object& object, Path path, std::string statement);
  Finding& report(const Pool& pool, Location location, std::string statement);
  Finding& report(Location location, std::string message);

  const Policy& policy;

 private:
  const Rule& rule_;
  Findings& findings_;
};

// A reporter that also sees the other objects and the pools.
struct Context : Reporter {
  const Inventory& inventory;
  const Cluster* cluster = nullptr;  // null where no pools are known
  bool mending = false;              // fixes are being applied, so those of other rules need not be imagined
};

struct Rule {
  enum class Fixes : std::uint8_t { None, Safe, Unsafe, Both };

  std::string_view id;
  Severity severity = Severity::Warning;
  std::string_view summary;      // when it fires
  std::string_view explanation;  // what happens in the cluster, and what the rule lets pass
  std::string_view remedy;
  Fixes fixes = Fixes::None;
  bool needsPools = false;
  bool masks = false;  // a field that it reports is not judged further

  // A rule sets whichever it needs. Only onTree sees the tree, and only one object.
  void (*onTree)(const ObjectTree&, Reporter&) = nullptr;
  void (*onWorkload)(const Workload&, Context&) = nullptr;
  void (*onObject)(const Object&, Context&) = nullptr;
  void (*onInventory)(Context&) = nullptr;
  void (*onPool)(const Pool&, Context&) = nullptr;  // each Node, and each pool that a file declares
  void (*onCluster)(Context&) = nullptr;            // the pools as a whole

  Severity severityUnder(const Policy& policy) const;
  // The policy's `fix` for this rule, if it has one.
  std::optional<bool> fixSetting(const Policy& policy) const;
};
using Catalog = std::span<const Rule* const>;

}  // namespace podberth
