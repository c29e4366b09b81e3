#include "rules/scheduler/framework/wording.h"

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
  const char* atMost = reason.sizeKind == NodeShape::Size::Estimated ? "at most " : "";
  if (!reason.size.isPositive()) return need + ", and a node has none";
  if (!reason.used.isPositive())
    return fmt::format("{}, and a node has {}{} allocatable", need, atMost, show(reason.size));
  const std::string free = show(std::max(reason.size - reason.used, Quantity()));
  if (reason.crowded != nullptr && reason.crowded->pods().empty())
    return fmt::format("{}; {} is free once the pods nominated for it have come", need, free);
  if (reason.crowded == nullptr)
    return fmt::format("{}, and DaemonSets leave {}{} of a node's {}", need, atMost, free, show(reason.size));
  const auto share = [&](const PodInfo* pod) {
    return std::tuple(amountOf(pod->requirements->requests, reason.resource), pod->name);
  };
  const PodInfo* largest = std::ranges::max(reason.crowded->pods(), {}, share);
  return fmt::format("{}; {} is free (the largest there: {}, {})", need, free, largest->title(),
                     show(std::get<0>(share(largest))));
}

std::string words(const refusal::NodeTaken& reason) {
  return reason.other->requirements->takesNode
             ? reason.other->title() + " takes the whole node"
             : fmt::format("it takes a whole node, and {} is there", reason.other->title());
}

std::string words(const refusal::PortTaken& reason) {
  return fmt::format("host port {}/{} is taken by {}", reason.port->number, reason.port->protocol,
                     reason.holder->title());
}

std::string words(const refusal::NoSpreadLabel& reason) {
  return fmt::format("has no label {}, which its spread constraint needs", reason.spread->topologyKey);
}

std::string words(const refusal::Skewed& reason) {
  const Spread& spread = *reason.spread;
  const std::string against =
      reason.domains >= spread.minDomains
          ? fmt::format("{} in {}", reason.fewest, domainName(spread.topologyKey, reason.emptiest))
          : fmt::format("0, since minDomains is {} and there are {}", spread.minDomains, reason.domains);
  return fmt::format("its spread allows a skew of {}, and {} would have {} against {}", spread.maxSkew,
                     domainName(spread.topologyKey, reason.domain),
                     counted(static_cast<std::size_t>(reason.pods), "matching pod"), against);
}

std::string words(const refusal::NoCompanion& reason) {
  const PodTerm& term = *reason.term;
  if (!reason.domain) return fmt::format("has no label {}, which its pod affinity needs", term.topologyKey);
  return fmt::format("its pod affinity needs {} nearby, and {}", podsOf(term),
                     reason.noneAnywhere ? "none that meets all its terms is running"
                                         : domainName(term.topologyKey, *reason.domain) + " has none");
}

std::string words(const refusal::Repelled& reason) {
  const std::string domain = domainName(reason.term->topologyKey, reason.domain);
  const char* preposition = reason.term->topologyKey == kHostnameLabel ? "on" : "in";
  return reason.byOwnTerm
             ? fmt::format("its anti-affinity keeps it apart from {}, {} {}", reason.other->title(), preposition,
                           domain)
             : fmt::format("the anti-affinity of {}, {} {}, keeps it away", reason.other->title(), preposition, domain);
}

std::string whyUnbound(const Mount& mount) {
  const Claim& claim = *mount.claim;
  if (!claim.volume.empty()) return "it waits for volume " + claim.volume;
  if (mount.storageClass != nullptr)
    return fmt::format("storage class {} binds at once, and has given it no volume", mount.storageClass->name);
  return claim.storageClass.value_or("").empty() ? "it has no storage class"
                                                 : fmt::format("storage class {} does not exist", *claim.storageClass);
}

std::string words(const refusal::ClaimUnusable& reason) {
  using enum refusal::ClaimUnusable::Why;
  const Mount& mount = *reason.mount;
  switch (reason.why) {
    case Missing: return fmt::format("its claim {} does not exist", mount.claimName);
    case Unbound: return fmt::format("its claim {} is not bound: {}", mount.claimName, whyUnbound(mount));
    case Deleting: return fmt::format("its claim {} is being deleted", mount.claimName);
    case MeantForAnotherNode:
      return fmt::format("the volume for its claim {} is being made for node {}", mount.claimName,
                         mount.claim->selectedNode);
    case Lost:
    case VolumeMissing: break;
  }
  return fmt::format("its claim {} is bound to volume {}, which does not exist", mount.claimName, mount.claim->volume);
}

std::string words(const refusal::VolumeElsewhere& reason) {
  const Mount& mount = *reason.mount;
  const std::string subject =
      mount.volume != nullptr ? fmt::format("its claim {} has volume {}, which is", mount.claimName, mount.volume->name)
                              : fmt::format("storage class {} makes a volume for its claim {} only",
                                            mount.storageClass->name, mount.claimName);
  if (reason.unmet == nullptr) return subject + " on no node at all";
  const Requirement& unmet = *reason.unmet;
  if (unmet.op != Operator::In) return fmt::format("{} on nodes with {}", subject, unmet.text());
  return fmt::format("{} {} {}{}", subject, unmet.key == kHostnameLabel ? "on" : "in",
                     domainName(unmet.key, join(unmet.values, " or ")),
                     reason.nodeHas ? fmt::format(", not {}", *reason.nodeHas) : "");
}

std::string words(const refusal::NoFreeVolume& reason) {
  return fmt::format("no free volume of storage class {} there suits its claim {}, and that class makes none",
                     reason.mount->storageClass->name, reason.mount->claimName);
}

std::string words(const refusal::ClaimInUse& reason) {
  return fmt::format("its claim {} is ReadWriteOncePod, and {} has it", reason.mount->claimName, reason.user->title());
}

std::string words(const refusal::TooManyVolumes& reason) {
  return fmt::format("can attach {} of {}, and has {} already",
                     counted(static_cast<std::size_t>(reason.most), "volume"), reason.driver, reason.attached);
}

}  // namespace

std::string domainName(std::string_view topologyKey, std::string_view value) {
  if (topologyKey == kHostnameLabel) return fmt::format("node {}", value);
  return topologyKey.ends_with("/zone") ? fmt::format("zone {}", value) : fmt::format("{}={}", topologyKey, value);
}

std::string podsOf(const PodTerm& term) {
  if (!term.selector) return "a pod that no selector names";
  return term.selector->requirements.empty() ? "any pod" : "a pod with " + term.selector->text();
}

std::string describe(const Reason& reason) {
  return std::visit([](const auto& one) { return words(one); }, reason);
}

Strings reasonTexts(const FilterResult& fit) {
  Strings texts;
  for (const Reason& reason : fit.reasons) texts.push_back(describe(reason));
  return texts;
}

}  // namespace podberth
