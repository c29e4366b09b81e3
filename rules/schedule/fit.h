#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rules/model/pod.h"
#include "rules/model/pool.h"
#include "rules/schedule/selection.h"

namespace podberth {

// One thing that keeps a pod off a pool.
struct Reason {
  enum class Kind : std::uint8_t { Empty, Cordon, Taint, Selection, Resource };

  Kind kind;
  std::string text;
  Taint taint;  // for Kind::Taint

  bool operator==(const Reason&) const = default;
};

struct Fit {
  std::vector<Reason> reasons;
  Strings unchecked;            // what no file settles; never a reason
  bool onSpot = false;          // it fits the pool's spot nodes
  std::int64_t preference = 0;  // the weights of the preferred terms that the pool meets
  bool avoided = false;         // a PreferNoSchedule taint that it does not tolerate

  bool fits() const { return reasons.empty(); }
  bool hasReason(Reason::Kind kind) const;
  bool onlyFor(Reason::Kind kind) const;
  Strings reasonTexts() const;
};

// A defaulted pod, prepared for trying on many pools. It must not outlive the pod.
struct Demand {
  explicit Demand(const Pod& defaulted);

  const Pod* pod;
  std::vector<Alternative> alternatives;
  Resources requests;  // with `pods: 1`

  // By its own tolerations, or by those that the provider's admission plugins add.
  bool tolerates(const Taint& taint, Provider provider) const;
};

// `reserved` is what DaemonSets take on each node of the shape.
Fit fit(const Demand& demand, const NodeShape& shape, const Resources& reserved = {});
// A pool fits if any of its shapes does. `reserved` is empty, or has an entry for each shape.
Fit fit(const Demand& demand, const Pool& pool, const std::vector<Resources>& reserved = {});

}  // namespace podberth
