#pragma once

#include "rules/importers/draft.h"

namespace podberth {

// Capacity that is no node group.

// What declares it.
struct Declaration {
  const Value& whole;  // of which the digest is taken
  const Value& where;  // to point at
  Locator locator;
};

inline constexpr std::string_view kProvisionerUnread = "podberth reads NodePools, but not the older Provisioners";

// Something that may make nodes of any kind.
void addUnreadCapacity(std::string name, const Declaration& declaration, ImportedPools& into);
// The same with a notice, in which `why` continues the name.
void addUnreadNodes(const std::string& name, std::string_view why, const Declaration& declaration, ImportedPools& into);
// Its built-in pools, by name. Any others are NodePools in the cluster.
void addEksAutoMode(const Strings& pools, const Declaration& declaration, ImportedPools& into);
// Each selector has a `namespace`, and may have `labels`. Both take * and ? as wildcards.
void addFargateProfile(const std::string& name, const Value& selectors, const Declaration& declaration,
                       ImportedPools& into);
// GKE's and AKS's, which make a pool for whatever is Pending.
void addAutoProvisioning(Provider provider, const Declaration& declaration, ImportedPools& into);

}  // namespace podberth
