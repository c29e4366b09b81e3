#pragma once

#include <optional>
#include <vector>

#include "rules/model/pod.h"
#include "rules/model/pool.h"

// Which nodes a pod's nodeSelector and node affinity let it use.
namespace podberth {

// One way for a node to qualify: the nodeSelector, ANDed with one term of the required affinity.
struct Alternative {
  Requirements labels;
  Requirements fields;
  std::optional<Path> term;  // where it is written; empty if there is no required affinity

  auto operator<=>(const Alternative&) const = default;

  // Whether any node at all could meet it.
  bool isSatisfiable() const;
  // Whether only nodes with this label can meet it.
  bool requiresLabel(std::string_view key, const Strings& values) const;
  bool namesNodes() const;
};
std::vector<Alternative> alternativesOf(const Pod& pod);

struct Selection {
  std::vector<const Requirement*> unmet;  // empty if the nodes qualify; one null if every term is empty
  Strings unchecked;
  bool everyNode = true;  // false if it picks among the shape's nodes, by name or by a label that varies

  bool isMet() const { return unmet.empty(); }
  bool isCertain() const { return unmet.empty() && unchecked.empty(); }
};

// Whether nodes of the shape may have this label, although it has no one value for it.
bool mayHaveUnlistedLabel(const NodeShape& shape, std::string_view key);

Selection select(const Requirements& labels, const Requirements& fields, const NodeShape& shape);
// Terms are ORed, as in a volume's node affinity.
Selection select(const std::vector<Term>& terms, const NodeShape& shape);
// The best of the alternatives. If none is met, what each of them lacks.
Selection select(const std::vector<Alternative>& alternatives, const NodeShape& shape);

}  // namespace podberth
