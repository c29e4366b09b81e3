#include "rules/document/base64.h"

#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr std::string_view kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

}  // namespace

std::string toBase64(std::string_view bytes) {
  std::string text;
  text.reserve((bytes.size() + 2) / 3 * 4);
  unsigned pending = 0;
  unsigned bits = 0;
  for (const char byte : bytes) {
    pending = (pending << 8U) | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) text += kBase64Digits[(pending >> (bits - 6)) & 0x3FU];
  }
  if (bits > 0) text += kBase64Digits[(pending << (6 - bits)) & 0x3FU];
  text.append((4 - (text.size() % 4)) % 4, '=');
  return text;
}

std::optional<std::string> fromBase64(std::string_view text) {
  std::string bytes;
  unsigned pending = 0;
  unsigned bits = 0;
  for (const char c : text) {
    if (contains(std::string_view("= \t\r\n"), c)) continue;
    const std::size_t digit = kBase64Digits.find(c);
    if (digit == std::string_view::npos) return std::nullopt;
    pending = (pending << 6U) | static_cast<unsigned>(digit);
    bits += 6;
    if (bits >= 8) {
      bits -= 8;
      bytes += static_cast<char>(pending >> bits);
    }
  }
  return bytes;
}

}  // namespace podberth
