#pragma once

#include <string_view>

#include "rules/document/source.h"

namespace podberth {

// The YAML file of this name in rules/profiles, as compiled in. Null if there is none.
SourcePtr embeddedFile(std::string_view name);
std::string_view embeddedText(std::string_view name);

}  // namespace podberth
