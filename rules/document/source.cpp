#include "rules/document/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "rules/document/encoding.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";
constexpr std::string_view kLittleBom = "\xFF\xFE";
constexpr std::string_view kBigBom = "\xFE\xFF";
constexpr std::size_t kExcerptBefore = 60;
constexpr std::size_t kExcerptAfter = 100;

void own(Source& source, std::string text) {
  auto storage = std::make_shared<const std::string>(std::move(text));
  source.text = *storage;
  source.storage = std::move(storage);
  source.relieve = [] {};
}

// The line and column of one offset in a chunk. Findings come nearly in order, so moving it takes linear time in all.
struct Cursor {
  std::weak_ptr<const Source> source;
  std::size_t chunkBegin = 0;
  std::size_t at = 0;
  std::size_t lines = 0;
  std::size_t lineStart = 0;
  std::size_t columns = 0;

  void moveTo(const Chunk& chunk, std::size_t target) {
    if (chunkBegin != chunk.begin || at > chunk.text().size() || !chunk.source || source.lock() != chunk.source)
      *this = {chunk.source, chunk.begin};
    const std::string_view text = chunk.text();
    const std::string_view passed = text.substr(std::min(at, target), std::max(at, target) - std::min(at, target));
    const std::size_t breaks = countLines(passed);
    lines = target > at ? lines + breaks : lines - breaks;
    if (breaks > 0) {
      lineStart = text.substr(0, target).rfind('\n') + 1;
      columns = codePoints(text.substr(lineStart, target - lineStart));
    } else {
      columns = target > at ? columns + codePoints(passed) : columns - codePoints(passed);
    }
    at = target;
  }
};

}  // namespace

SourcePtr makeSource(std::string name, std::string bytes) {
  Source raw{.name = std::move(name)};
  own(raw, std::move(bytes));
  return decodeSource(std::move(raw));
}

SourcePtr decodeSource(Source raw) {
  const auto refuse = [&](const std::string& why) {
    return InputError(Location::ofFile(raw.name), why, "save it as UTF-8");
  };
  using namespace std::string_view_literals;
  for (const std::string_view mark :
       {"\0GITCRYPT"sv, "$ANSIBLE_VAULT;"sv, "age-encryption.org/"sv, "-----BEGIN AGE "sv, "-----BEGIN PGP MESSAGE"sv,
        "U2FsdGVkX1"sv, "Salted__"sv, "# STRONGBOX ENCRYPTED"sv}) {
    if (raw.text.starts_with(mark))
      throw EncryptedInput(Location::ofFile(raw.name), "the file is encrypted", "unlock it first");
  }
  if (raw.text.starts_with(kUtf8Bom)) {
    raw.encoding = Encoding::Utf8Bom;
    raw.text.remove_prefix(kUtf8Bom.size());
  } else if (raw.text.starts_with(kLittleBom) || raw.text.starts_with(kBigBom)) {
    const bool bigEndian = raw.text.starts_with(kBigBom);
    raw.encoding = bigEndian ? Encoding::Utf16Big : Encoding::Utf16Little;
    auto decoded = fromUtf16(raw.text.substr(2), bigEndian ? std::endian::big : std::endian::little);
    if (!decoded) throw refuse("the file starts as UTF-16, but is cut short or damaged");
    own(raw, std::move(*decoded));
  }
  if (contains(raw.text.substr(0, 4), '\0')) {
    throw refuse("the file is binary, UTF-32, or UTF-16 with no byte order mark");
  }
  return std::make_shared<const Source>(std::move(raw));
}

std::string encode(std::string_view text, Encoding encoding) {
  switch (encoding) {
    case Encoding::Utf8Bom: return std::string(kUtf8Bom).append(text);
    case Encoding::Utf16Little: return std::string(kLittleBom) + toUtf16(text, std::endian::little);
    case Encoding::Utf16Big: return std::string(kBigBom) + toUtf16(text, std::endian::big);
    case Encoding::Utf8: break;
  }
  return std::string(text);
}

void Source::relieveSometimes() const {
  constexpr unsigned kCallsBetween = 512;
  thread_local unsigned calls = 0;
  if (++calls % kCallsBetween == 0) relieve();
}

Location Location::ofFile(std::string name) {
  return {.source = std::make_shared<const Source>(Source{.name = std::move(name)})};
}

Location Chunk::locate(Span span, Span within) const {
  const std::string_view all = text();
  const std::size_t at = std::min<std::size_t>(span.begin, all.size());
  thread_local Cursor cursor;
  cursor.moveTo(*this, at);
  const std::size_t lineStart = cursor.lineStart;
  // The excerpt is cut short long before this.
  const std::string_view near = all.substr(0, at + (2 * kExcerptAfter));
  const std::size_t lineEnd = std::min(near.find_first_of("\r\n", at), near.size());

  Location location{.source = source};
  location.line = line + static_cast<std::uint32_t>(cursor.lines);
  location.column = (lineStart == 0 ? column : 1) + static_cast<std::uint32_t>(cursor.columns);

  // An alias can lead outside the object; then only the field itself is known to be harmless.
  if (span.begin < within.begin || span.begin > within.end) within = span;
  const std::size_t lead = std::clamp<std::size_t>(within.begin, lineStart, at);
  const bool onlyIndent = all.substr(lineStart, lead - lineStart).find_first_not_of(" \t-") == std::string_view::npos;
  std::size_t from = onlyIndent ? lineStart : lead;
  if (at - from > kExcerptBefore + kExcerptAfter) from = prefix(all, at - kExcerptBefore).size();
  const std::string_view after =
      prefix(all.substr(at, std::clamp<std::size_t>(within.end, at, lineEnd) - at), kExcerptAfter);
  location.excerpt = all.substr(from, at - from + after.size());
  location.caret = static_cast<std::uint32_t>(at - from);
  const std::size_t marked = codePoints(after.substr(0, span.end - span.begin));
  location.width = static_cast<std::uint32_t>(std::max<std::size_t>(marked, 1));
  return location;
}

Location Chunk::locate(const Value& value, const Value& object) const {
  const auto withKey = [](const Value& one) {
    const bool keyed = one.keySpan.end > one.keySpan.begin;
    return keyed ? Span{one.keySpan.begin, std::max(one.keySpan.end, one.span.end)} : one.span;
  };
  const bool keyOnly = value.keySpan.end > value.keySpan.begin && value.isCollection();
  return locate(keyOnly ? value.keySpan : withKey(value), withKey(object));
}

std::string InputError::oneLine() const {
  const std::string place =
      location.source ? fmt::format("{}:{}:{}: ", location.file(), location.line, location.column) : "";
  return fmt::format("{}{}{}{}", place, what(), help.empty() ? "" : "; ", help);
}

}  // namespace podberth
