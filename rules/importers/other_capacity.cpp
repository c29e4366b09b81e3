#include "rules/importers/other_capacity.h"

#include <fmt/format.h>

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

PoolDraft growingPool(std::string name, Provider provider, const Value& where, const Chunk& chunk,
                      ImportedPools& into) {
  PoolDraft draft(chunk, into, std::move(name), where, provider);
  draft.management = PoolDraft::Management::None;
  draft.pool.minNodes = 0;
  return draft;
}

}  // namespace

void addUnreadNodes(const std::string& name, std::string_view why, Location where, ImportedPools& into) {
  into.others.push_back({"a node of " + name});
  into.notices.emplace_back(std::move(where),
                            fmt::format("{}: {}, so a pod that fits no pool gets no error", name, why));
}

void addEksAutoMode(const Strings& pools, const Value& where, const Chunk& chunk, ImportedPools& into) {
  for (const std::string& name : pools) {
    PoolDraft draft = growingPool("auto-mode-" + name, Provider::Eks, where, chunk, into);
    draft.shape.labels = {{"karpenter.sh/nodepool", name},
                          {std::string(kKarpenterCapacityLabel), "on-demand"},
                          {"eks.amazonaws.com/compute-type", "auto"},
                          {std::string(kOsLabel), "linux"}};
    if (name == "system") draft.shape.taints.push_back({"CriticalAddonsOnly", "", std::string(kNoSchedule)});
    draft.finish();
  }
  into.others.push_back({"a NodePool of EKS Auto Mode"});
}

void addFargateProfile(const std::string& name, const Value& selectors, ImportedPools& into) {
  OtherCapacity& profile = into.others.emplace_back(OtherCapacity{fmt::format("Fargate profile {}", name)});
  for (const Value& selector : selectors.items()) {
    Match& match = profile.takes.emplace_back(Match{wildcardPattern(selector["namespace"])});
    for (const Value& label : selector["labels"].members())
      match.labels.emplace_back(label.key, wildcardPattern(label));
  }
}

void addAutoProvisioning(std::string name, Provider provider, const Value& where, const Chunk& chunk,
                         ImportedPools& into) {
  PoolDraft draft = growingPool("auto-provisioned", provider, where, chunk, into);
  draft.finish();
  into.others.push_back({std::move(name)});
}

}  // namespace podberth
