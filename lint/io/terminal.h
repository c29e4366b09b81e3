#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "rules/model/policy.h"

namespace podberth {

// Standard output or standard error.
class Terminal {
 public:
  enum class Ink : std::uint8_t { Bold, Faint, Red, Yellow, Green, Blue };

  // `colour` is auto, always or never.
  explicit Terminal(std::FILE* stream, std::string_view colour = "auto");

  // As it is: for formats that do their own escaping.
  void write(std::string_view text) const;
  void line(std::string_view text = {}) const;
  // Users' text, made printable, in colour if there is any.
  std::string paint(Ink ink, std::string_view text) const;
  static Ink inkFor(Severity severity);

 private:
  std::FILE* stream_;
  bool coloured_;
};

// One line on standard error, after the program's name.
void tell(std::string_view message);

}  // namespace podberth
