#pragma once

#include "lint/input/discover.h"

namespace podberth {

// Sources that only another tool can render.

// The tool's name, or empty.
std::string_view otherToolOf(const std::string& fileName);
// Once for each tool, with how to pipe its output in.
void mentionOtherTools(const std::map<std::string_view, Strings>& filesByTool, Discovery& discovery);

}  // namespace podberth
