#pragma once

#include <yaml.h>

#include <cstdint>
#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// libyaml's event stream, with positions in bytes and faults as SyntaxError.
class YamlEvents {
 public:
  explicit YamlEvents(std::string_view text);
  ~YamlEvents();
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;

  void advance();
  const yaml_event_t& current() const { return event_; }
  yaml_event_type_t type() const { return event_.type; }
  Span span() { return {byteOf(event_.start_mark.index), byteOf(event_.end_mark.index)}; }
  std::string_view scalar() const;
  // The anchor that the event sets or, for an alias, names.
  std::string_view anchor() const;

 private:
  [[noreturn]] void fail();
  std::uint32_t byteOf(std::size_t codePoint);

  std::string_view text_;
  bool ascii_;
  std::size_t firstByte_;
  std::size_t cursorByte_;
  std::size_t cursorCodePoint_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace podberth
