#include "rules/schedule/fit.h"

#include <fmt/format.h>

#include "rules/schedule/resources.h"

namespace podberth {
namespace {

using Size = NodeShape::Size;

void checkTaints(const Demand& demand, const NodeShape& shape, Fit& result) {
  // With nodeName the scheduler is skipped, and the kubelet minds NoExecute alone.
  const bool scheduled = demand.pod->nodeName.empty();
  static const Taint kCordon{"node.kubernetes.io/unschedulable", "", std::string(kNoSchedule)};
  if (scheduled && shape.cordoned && !demand.tolerates(kCordon, shape.provider)) {
    result.reasons.push_back({Reason::Kind::Cordon, "cordoned"});
  }
  for (const Taint& taint : shape.taints) {
    if ((shape.cordoned && taint == kCordon) || demand.tolerates(taint, shape.provider)) continue;
    if (taint.effect == kPreferNoSchedule) result.avoided = true;
    if (taint.effect == kNoExecute || (scheduled && taint.effect == kNoSchedule)) {
      result.reasons.push_back({Reason::Kind::Taint, fmt::format("taint {} is not tolerated", taint.text()), taint});
    }
  }
}

void checkSelection(const Demand& demand, const NodeShape& shape, Fit& result) {
  Selection selection = select(demand.alternatives, shape);
  for (const Requirement& unmet : selection.unmet) {
    const bool excludes = unmet.op == Operator::NotIn || unmet.op == Operator::DoesNotExist;
    result.reasons.push_back(
        {Reason::Kind::Selection, unmet.key.empty() ? "its required affinity has only empty terms, which match no node"
                                                    : (excludes ? "excluded by " : "does not match ") + unmet.text()});
  }
  result.unchecked = std::move(selection.unchecked);
  for (const Preference& preference : demand.pod->preferred) {
    const Term& term = preference.term;
    if (!term.isEmpty() && select(term.labels, term.fields, shape).isCertain()) result.preference += preference.weight;
  }
}

bool knowsAmount(const NodeShape& shape, const std::string& resource) {
  if (shape.size.contains(resource)) return true;
  if (shape.sizeKind == Size::Complete) return resource != "pods";
  return shape.sizeKind == Size::Declared && isExtendedResource(resource);
}

std::string shortfall(const std::string& resource, Quantity wanted, Quantity size, Quantity taken, Size kind) {
  const std::string need = fmt::format("needs {} {}", showAmount(resource, wanted), resource);
  if (!size.isPositive()) return need + ", and a node has none";
  if (wanted <= size) {
    return fmt::format("{}, and DaemonSets leave {} of a node's {}", need,
                       showAmount(resource, std::max(size - taken, Quantity())), showAmount(resource, size));
  }
  return fmt::format("{}, and a node has {} {}", need, showAmount(resource, size),
                     kind == Size::Capacity ? "in all" : "allocatable");
}

void checkResources(const Demand& demand, const NodeShape& shape, const Resources& reserved, Fit& result) {
  for (const auto& [resource, wanted] : demand.requests) {
    if (!wanted.isPositive()) continue;
    if (!knowsAmount(shape, resource)) {
      if (resource != "pods") result.unchecked.push_back("allocatable " + resource);
      continue;
    }
    const Quantity size = amountOf(shape.size, resource);
    const Quantity taken = amountOf(reserved, resource);
    const bool exact = shape.sizeKind != Size::Capacity;
    const Quantity room = exact ? size - taken : size;
    // The scheduler counts CPU in thousandths, and all else in whole units.
    if (resource == kCpu ? wanted.milli() > room.milli() : wanted.units() > room.units()) {
      result.reasons.push_back({Reason::Kind::Resource, shortfall(resource, wanted, size, taken, shape.sizeKind)});
    } else if (!exact && (wanted + taken) * 4 > size * 3) {
      result.unchecked.push_back(
          fmt::format("allocatable {}, which is less than the machine's {}", resource, showAmount(resource, size)));
    }
  }
}

}  // namespace

bool Fit::hasReason(Reason::Kind kind) const {
  return std::ranges::find(reasons, kind, &Reason::kind) != reasons.end();
}

bool Fit::onlyFor(Reason::Kind kind) const {
  return !fits() && std::ranges::count(reasons, kind, &Reason::kind) == std::ssize(reasons);
}

Strings Fit::reasonTexts() const {
  Strings texts;
  for (const Reason& reason : reasons) texts.push_back(reason.text);
  return texts;
}

Demand::Demand(const Pod& defaulted)
    : pod(&defaulted), alternatives(alternativesOf(defaulted)), requests(effectiveRequests(defaulted)) {
  requests["pods"] = Quantity::ofUnits(1);
}

bool Demand::tolerates(const Taint& taint, Provider provider) const {
  if (tolerated(taint, pod->tolerations)) return true;
  if (provider == Provider::None || taint.effect != kNoSchedule) return false;
  // AKS, EKS and GKE all run the ExtendedResourceToleration plugin.
  if (isExtendedResource(taint.key) && requests.contains(taint.key)) return true;
  return provider == Provider::Gke && taint.key == kArchLabel &&
         std::ranges::any_of(alternatives, [&](const Alternative& alternative) {
           return std::ranges::any_of(alternative.labels, [&](const Requirement& one) {
             return one.key == kArchLabel && one.op == Operator::In && one.allows(&taint.value);
           });
         });
}

Fit fit(const Demand& demand, const NodeShape& shape, const Resources& reserved) {
  Fit result;
  checkSelection(demand, shape, result);
  checkTaints(demand, shape, result);
  checkResources(demand, shape, reserved, result);
  result.onSpot = result.fits() && shape.spot;
  return result;
}

Fit fit(const Demand& demand, const Pool& pool, const std::vector<Resources>& reserved) {
  static const Resources kNothing;
  const auto rank = [](const Fit& one) {
    return std::tuple(one.reasons.size(), one.unchecked.size(), one.avoided, -one.preference);
  };
  Fit best;
  bool onSpot = false;
  for (std::size_t i = 0; i < pool.shapes.size(); ++i) {
    Fit one = fit(demand, pool.shapes[i], reserved.empty() ? kNothing : reserved[i]);
    onSpot = onSpot || one.onSpot;
    if (i == 0 || rank(one) < rank(best)) best = std::move(one);
  }
  if (pool.maxNodes == 0) best.reasons.push_back({Reason::Kind::Empty, "its maximum is 0 nodes"});
  best.onSpot = onSpot && best.fits();
  return best;
}

}  // namespace podberth
