#pragma once

#include <optional>
#include <string>
#include <string_view>

// The C library's iconv loads modules at run time, which a minimal image does not have.
namespace podberth {

void appendUtf8(std::string& out, char32_t codePoint);
// Empty for an odd length or an unpaired surrogate.
std::optional<std::string> fromUtf16(std::string_view bytes, bool bigEndian);
std::string toUtf16(std::string_view text, bool bigEndian);

}  // namespace podberth
