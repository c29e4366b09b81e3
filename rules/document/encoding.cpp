#include "rules/document/encoding.h"

#include <absl/strings/escaping.h>
#include <utf8.h>

#include <cstring>

namespace podberth {
namespace {

std::u16string inOrder(std::u16string units, std::endian order) {
  for (char16_t& unit : units) unit = std::rotl<std::uint16_t>(unit, order == std::endian::native ? 0 : 8);
  return units;
}

}  // namespace

std::string toBase64(std::string_view bytes) { return absl::Base64Escape({bytes.data(), bytes.size()}); }

std::optional<std::string> fromBase64(std::string_view text) {
  std::string bytes;
  return absl::Base64Unescape({text.data(), text.size()}, &bytes) ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> fromUtf16(std::string_view bytes, std::endian order) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), bytes.size());
  try {
    return utf8::utf16to8(inOrder(std::move(units), order));
  } catch (const utf8::invalid_utf16&) {
    return std::nullopt;
  }
}

std::string toUtf16(std::string_view text, std::endian order) {
  const std::u16string units = inOrder(utf8::utf8to16(utf8::replace_invalid(text)), order);
  return {reinterpret_cast<const char*>(units.data()), units.size() * 2};
}

}  // namespace podberth
