#include "rules/schedule/wording.h"

#include <fmt/format.h>

namespace podberth {
namespace {

std::string words(const refusal::NoNodesAllowed& /*reason*/) { return "its maximum is 0 nodes"; }
std::string words(const refusal::Cordoned& /*reason*/) { return "cordoned"; }
std::string words(const refusal::Untolerated& reason) {
  return fmt::format("taint {} is not tolerated", reason.taint->text());
}

std::string words(const refusal::Unselected& reason) {
  if (reason.unmet == nullptr) return "its required affinity has only empty terms, which match no node";
  const bool excludes = reason.unmet->op == Operator::NotIn || reason.unmet->op == Operator::DoesNotExist;
  return (excludes ? "excluded by " : "does not match ") + reason.unmet->text();
}

std::string words(const refusal::TooManyPods& reason) {
  return fmt::format("holds as many pods as it may, which is {}", reason.most);
}

std::string words(const refusal::Shortfall& reason) {
  const auto show = [&](Quantity amount) { return showAmount(reason.resource, amount); };
  const std::string need = fmt::format("needs {} {}", show(reason.wanted), reason.resource);
  if (!reason.size.isPositive()) return need + ", and a node has none";
  if (!reason.used.isPositive())
    return fmt::format("{}, and a node has {} {}", need, show(reason.size),
                       reason.sizeKind == NodeShape::Size::Capacity ? "in all" : "allocatable");
  return fmt::format("{}, and DaemonSets leave {} of a node's {}", need,
                     show(std::max(reason.size - reason.used, Quantity())), show(reason.size));
}

}  // namespace

std::string describe(const Reason& reason) {
  return std::visit([](const auto& one) { return words(one); }, reason);
}

Strings reasonTexts(const Fit& fit) {
  Strings texts;
  for (const Reason& reason : fit.reasons) texts.push_back(describe(reason));
  return texts;
}

}  // namespace podberth
