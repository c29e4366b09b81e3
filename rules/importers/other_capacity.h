#pragma once

#include "rules/importers/draft.h"

namespace podberth {

// Capacity that is no node group. Each points at `where`.

inline constexpr std::string_view kProvisionerUnread = "podberth reads NodePools, but not the older Provisioners";

// Nodes that only the tool which reads `where` can know of. `why` continues the name, in a notice.
void addUnreadNodes(const std::string& name, std::string_view why, Location where, ImportedPools& into);
// Its built-in pools, by name. Any others are NodePools in the cluster.
void addEksAutoMode(const Strings& pools, const Value& where, const Chunk& chunk, ImportedPools& into);
// Each selector has a `namespace`, and may have `labels`. Both take * and ? as wildcards.
void addFargateProfile(const std::string& name, const Value& selectors, ImportedPools& into);
// GKE's and AKS's, which make a pool for whatever is Pending.
void addAutoProvisioning(std::string name, Provider provider, const Value& where, const Chunk& chunk,
                         ImportedPools& into);

}  // namespace podberth
