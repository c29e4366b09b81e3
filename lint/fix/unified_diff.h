#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lint/fix/splice.h"

namespace podberth {

// What the splices do to a file, for `git apply` or `patch -p1`. Context shrinks so as to show no line that touches
// the `hidden` ranges; if a changed line itself does, there is no diff.
std::optional<std::string> unifiedDiff(const std::string& path, std::string_view text, std::span<const Splice> splices,
                                       std::span<const Splice> hidden);

}  // namespace podberth
