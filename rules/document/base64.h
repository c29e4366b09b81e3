#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace podberth {

std::string toBase64(std::string_view bytes);
// White space is ignored.
std::optional<std::string> fromBase64(std::string_view text);

}  // namespace podberth
