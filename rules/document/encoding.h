#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace podberth {

std::string toBase64(std::string_view bytes);
// White space is ignored. Empty if the text is not base64.
std::optional<std::string> fromBase64(std::string_view text);

// Both convert to or from UTF-8. Empty for an odd length or an unpaired surrogate.
std::optional<std::string> fromUtf16(std::string_view bytes, std::endian order);
std::string toUtf16(std::string_view text, std::endian order);

}  // namespace podberth
