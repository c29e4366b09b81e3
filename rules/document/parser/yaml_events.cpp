#include "rules/document/parser/yaml_events.h"

#include <fmt/format.h>

#include <new>

#include "rules/document/parser/parse.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

std::string_view viewOf(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

bool isAscii(std::string_view text) {
  unsigned char seen = 0;
  for (const char c : text) seen |= static_cast<unsigned char>(c);
  return seen < 0x80;
}

// Slips of pasting and editing, for which libyaml's own words point nowhere.
std::optional<SyntaxError> commonSlip(std::string_view text, std::size_t at) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  if (text.substr(at).starts_with('\t')) return SyntaxError(at, "invalid YAML: a tab is used to indent; use spaces");
  if (text.substr(at).starts_with("```"))
    return SyntaxError(at, "invalid YAML: a Markdown code fence is left in the text; remove it");
  if (trim(text).starts_with("//"))
    return SyntaxError(text.find("//"), "invalid YAML: neither YAML nor JSON has // comments");
  // A key with such a space runs on, so libyaml may stop a line later.
  std::size_t start = at;
  for (int lines = 0; lines < 2 && start > 0; ++lines) start = text.substr(0, start - 1).rfind('\n') + 1;
  const std::size_t space = text.substr(0, text.find('\n', at)).find(kNoBreakSpace, start);
  if (space == std::string_view::npos || (space > 0 && !contains(std::string_view(":- \n"), text[space - 1])))
    return std::nullopt;
  return SyntaxError(space, "invalid YAML: a no-break space (U+00A0) stands for a space; retype it");
}

}  // namespace

YamlEvents::YamlEvents(std::string_view text)
    : text_(text),
      ascii_(isAscii(text)),
      firstByte_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0),
      cursorByte_(firstByte_) {
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  const std::string_view body = text.empty() ? "" : text.substr(firstByte_);
  yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(body.data()), body.size());
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

void YamlEvents::advance() {
  yaml_event_delete(&event_);
  if (yaml_parser_parse(&parser_, &event_) == 0) fail();
}

std::string_view YamlEvents::scalar() const {
  return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
}

std::string_view YamlEvents::anchor() const {
  switch (event_.type) {
    case YAML_ALIAS_EVENT: return viewOf(event_.data.alias.anchor);
    case YAML_SCALAR_EVENT: return viewOf(event_.data.scalar.anchor);
    case YAML_SEQUENCE_START_EVENT: return viewOf(event_.data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT: return viewOf(event_.data.mapping_start.anchor);
    default: return {};
  }
}

void YamlEvents::fail() {
  if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
  const std::string_view problem = parser_.problem != nullptr ? parser_.problem : "malformed text";
  if (parser_.error == YAML_READER_ERROR) {
    throw SyntaxError(firstByte_ + parser_.problem_offset, mentions(problem, "control")
                                                               ? "the text holds a control character"
                                                               : "the text is not valid UTF-8; save the file as UTF-8");
  }
  std::size_t at = byteOf(parser_.problem_mark.index);
  if (const auto slip = commonSlip(text_, at)) throw SyntaxError(*slip);
  // For an unclosed quote or bracket, or a key with no colon, the opening is the place to look.
  const bool ranOn = trim(text_.substr(at)).empty() || mentions(problem, "could not find expected ':'");
  if (parser_.context != nullptr && ranOn) at = byteOf(parser_.context_mark.index);
  throw SyntaxError(at, fmt::format("invalid YAML: {}{}{}", problem, parser_.context != nullptr ? " " : "",
                                    parser_.context != nullptr ? parser_.context : ""));
}

// libyaml counts code points. Marks come nearly in order, so a cursor converts them in linear time.
std::uint32_t YamlEvents::byteOf(std::size_t codePoint) {
  if (ascii_) return static_cast<std::uint32_t>(std::min(codePoint, text_.size()));
  const auto inside = [this] {
    return cursorByte_ < text_.size() && (static_cast<unsigned char>(text_[cursorByte_]) & 0xC0U) == 0x80U;
  };
  for (; cursorCodePoint_ < codePoint && cursorByte_ < text_.size(); ++cursorCodePoint_) {
    ++cursorByte_;
    while (inside()) ++cursorByte_;
  }
  for (; cursorCodePoint_ > codePoint; --cursorCodePoint_) {
    --cursorByte_;
    while (cursorByte_ > firstByte_ && inside()) --cursorByte_;
  }
  return static_cast<std::uint32_t>(cursorByte_);
}

}  // namespace podberth
