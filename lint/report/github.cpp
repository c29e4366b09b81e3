#include <fmt/format.h>

#include "lint/io/paths.h"
#include "lint/report/reports.h"

namespace podberth {
namespace {

// Workflow commands end at a line break, and their properties at a comma or a colon.
std::string escapeCommand(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text)
    escaped += contains(special, c) ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string(1, c);
  return printable(escaped);
}

}  // namespace

void writeGitHub(const Verdict& verdict, const Terminal& out) {
  for (const Finding& finding : verdict.findings) {
    const Location& at = finding.location;
    out.line(fmt::format("::{} file={},line={},col={},title={}::{}",
                         finding.severity == Severity::Note ? "notice" : nameOf(finding.severity),
                         escapeCommand(repositoryPath(at.file()), "%\r\n:,"), at.line, at.column, finding.rule->id,
                         escapeCommand(fullMessage(finding), "%\r\n")));
  }
}

}  // namespace podberth
