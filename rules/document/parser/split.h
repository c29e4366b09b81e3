#pragma once

#include <vector>

#include "rules/document/source.h"

namespace podberth {

enum class LargeLists : std::uint8_t { KeepWhole, SplitIntoItems };

// Cuts a source at `---` lines and between the values of a JSON stream, without parsing it. That lets one bad
// document leave the others readable, and lets documents be parsed in parallel.
std::vector<Chunk> splitDocuments(const SourcePtr& source, LargeLists lists = LargeLists::KeepWhole);

}  // namespace podberth
