#include "rules/importers/other_capacity.h"

#include <fmt/format.h>

#include "rules/document/write.h"

namespace podberth {

namespace {

// What only Terraform knows may be anything.
Pattern wildcardPattern(const Value& written) {
  if (!written.isString() || written.text.size() > 253) return Pattern(".*");
  std::string pattern;
  for (const char c : written.text)
    pattern += c == '*' || c == '?' ? std::string(c == '*' ? ".*" : ".") : Pattern::escape({&c, 1});
  try {
    return Pattern(pattern);
  } catch (const std::invalid_argument&) {
    return Pattern(".*");
  }
}

PoolDraft growingPool(std::string name, Provider provider, const Declaration& declaration, ImportedPools& into) {
  PoolDraft draft(declaration.locator, into, std::move(name), declaration.where, provider);
  draft.management = PoolDraft::Management::None;
  draft.pool.minNodes = 0;
  return draft;
}

OtherCapacity& addOther(std::string name, const Declaration& declaration, ImportedPools& into) {
  return into.others.emplace_back(OtherCapacity{.name = std::move(name),
                                                .location = declaration.locator.locate(declaration.where),
                                                .digest = std::hash<std::string>()(toJson(declaration.whole))});
}

}  // namespace

void addUnreadCapacity(std::string name, const Declaration& declaration, ImportedPools& into) {
  addOther(std::move(name), declaration, into).isUnread = true;
}

void addUnreadNodes(const std::string& name, std::string_view why, const Declaration& declaration,
                    ImportedPools& into) {
  addUnreadCapacity("a node of " + name, declaration, into);
  into.notices.emplace_back(into.others.back().location,
                            fmt::format("{}: {}, so a pod that fits no pool gets no error", name, why));
}

void addEksAutoMode(const Strings& pools, const Declaration& declaration, ImportedPools& into) {
  for (const std::string& name : pools) {
    PoolDraft draft = growingPool("auto-mode-" + name, Provider::Eks, declaration, into);
    draft.shape.labels = {{"karpenter.sh/nodepool", name},
                          {std::string(kKarpenterCapacityLabel), "on-demand"},
                          {"eks.amazonaws.com/compute-type", "auto"},
                          {std::string(kOsLabel), "linux"}};
    if (name == "system") draft.shape.taints.push_back({"CriticalAddonsOnly", "", std::string(kNoSchedule)});
    draft.finish();
  }
  addOther("a NodePool of EKS Auto Mode", declaration, into);
}

void addFargateProfile(const std::string& name, const Value& selectors, const Declaration& declaration,
                       ImportedPools& into) {
  OtherCapacity& profile = addOther("Fargate profile " + name, declaration, into);
  for (const Value& selector : selectors.items()) {
    Match& match = profile.takes.emplace_back(Match{wildcardPattern(selector["namespace"])});
    for (const Value& label : selector["labels"].members())
      match.labels.emplace_back(label.key, wildcardPattern(label));
  }
}

void addAutoProvisioning(Provider provider, const Declaration& declaration, ImportedPools& into) {
  growingPool("auto-provisioned", provider, declaration, into).finish();
  addOther(fmt::format("{}'s node auto-provisioning", provider == Provider::Gke ? "GKE" : "AKS"), declaration, into);
}

}  // namespace podberth
