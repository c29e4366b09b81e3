#include "lint/io/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace podberth {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Terminal::Terminal(std::FILE* stream, std::string_view colour)
    : stream_(stream),
      coloured_(colour == "always" || (colour == "auto" && ::isatty(::fileno(stream)) != 0 &&
                                       environment("NO_COLOR").empty() && environment("TERM") != "dumb")) {}

// A failed write sticks to the stream, and main looks for it at the end.
void Terminal::write(std::string_view text) const {
  if (!text.empty()) std::ignore = std::fwrite(text.data(), 1, text.size(), stream_);
}

void Terminal::line(std::string_view text) const { write(std::string(text) + "\n"); }

std::string Terminal::paint(Ink ink, std::string_view text) const {
  constexpr std::array kCodes{"1", "2", "1;31", "1;33", "1;32", "1;34"};
  return coloured_ ? fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(ink)), printable(text))
                   : printable(text);
}

Terminal::Ink Terminal::inkFor(Severity severity) {
  if (severity == Severity::Error) return Ink::Red;
  return severity == Severity::Warning ? Ink::Yellow : Ink::Blue;
}

void tell(std::string_view message) { Terminal(stderr).line("podberth: " + printable(message)); }

}  // namespace podberth
