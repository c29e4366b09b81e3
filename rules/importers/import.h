#pragma once

#include "rules/importers/draft.h"

namespace podberth {

// Reads the pools in any file that docs/pools.md lists, other than a policy; the format is told by content.
// With none found the result is empty. With `cluster`, its neighbours are left out. Throws InputError.
ImportedPools importPools(const SourcePtr& source, const std::string& cluster = {});

}  // namespace podberth
