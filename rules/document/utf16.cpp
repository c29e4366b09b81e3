#include "rules/document/utf16.h"

#include <algorithm>

#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr char32_t kHighSurrogate = 0xD800;
constexpr char32_t kLowSurrogate = 0xDC00;
constexpr char32_t kSurrogateBits = 0x3FF;
constexpr char32_t kBeyondOneUnit = 0x10000;

}  // namespace

void appendUtf8(std::string& out, char32_t codePoint) {
  if (codePoint < 0x80) {
    out += static_cast<char>(codePoint);
    return;
  }
  const unsigned trailing = 1U + (codePoint >= 0x800 ? 1 : 0) + (codePoint >= kBeyondOneUnit ? 1 : 0);
  out += static_cast<char>((0xFF80U >> trailing) | (codePoint >> (6 * trailing)));
  for (unsigned i = trailing; i-- > 0;) out += static_cast<char>(0x80U | ((codePoint >> (6 * i)) & 0x3FU));
}

std::optional<std::string> fromUtf16(std::string_view bytes, bool bigEndian) {
  if (bytes.size() % 2 != 0) return std::nullopt;
  const auto unit = [&](std::size_t at) {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return bigEndian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t codePoint = unit(at);
    if ((codePoint & ~kSurrogateBits) == kLowSurrogate) return std::nullopt;
    if ((codePoint & ~kSurrogateBits) == kHighSurrogate) {
      at += 2;
      if (at == bytes.size() || (unit(at) & ~kSurrogateBits) != kLowSurrogate) return std::nullopt;
      codePoint = kBeyondOneUnit + ((codePoint & kSurrogateBits) << 10U) + (unit(at) & kSurrogateBits);
    }
    appendUtf8(text, codePoint);
  }
  return text;
}

std::string toUtf16(std::string_view text, bool bigEndian) {
  std::string bytes;
  const auto put = [&](char32_t unit) {
    bytes += static_cast<char>(bigEndian ? unit >> 8U : unit);
    bytes += static_cast<char>(bigEndian ? unit : unit >> 8U);
  };
  while (!text.empty()) {
    const std::size_t length = std::max<std::size_t>(utf8Length(text), 1);
    char32_t codePoint = static_cast<unsigned char>(text[0]) & (length == 1 ? 0xFFU : 0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
      codePoint = (codePoint << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    if (codePoint >= kBeyondOneUnit) {
      put(kHighSurrogate + ((codePoint - kBeyondOneUnit) >> 10U));
      codePoint = kLowSurrogate + (codePoint & kSurrogateBits);
    }
    put(codePoint);
    text.remove_prefix(length);
  }
  return bytes;
}

}  // namespace podberth
