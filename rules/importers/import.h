#pragma once

#include "rules/importers/draft.h"

namespace podberth {

// Reads the pools in any file that docs/pools.md lists, other than a policy; the format is told by content.
// With none found the result is empty. Throws InputError.
ImportedPools importPools(const SourcePtr& source);

}  // namespace podberth
