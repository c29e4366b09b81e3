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

std::string annotation(Severity severity, const Location& at, std::string_view title, std::string_view message) {
  const std::string place = at.file().empty()
                                ? ""
                                : fmt::format("file={},line={},col={},",
                                              escapeCommand(repositoryPath(at.file()), "%\r\n:,"), at.line, at.column);
  return fmt::format("::{} {}title={}::{}", severity == Severity::Note ? "notice" : nameOf(severity), place, title,
                     escapeCommand(message, "%\r\n"));
}

void writeGitHub(const Verdict& verdict, const Terminal& out) {
  // GitHub shows ten annotations of each level for a step, and drops the rest without a word. The log has them all.
  constexpr std::size_t kMostShown = 10;
  const Summary& summary = verdict.summary;
  for (const auto& [level, count] :
       {std::pair("error", summary.errors), {"warning", summary.warnings}, {"notice", summary.notes}}) {
    if (count > kMostShown)
      out.line(fmt::format(
          "::{} title=podberth::There are {}, and GitHub shows only the first {}. This step's log has them all.", level,
          counted(count, level), kMostShown - 1));
  }
  for (const Finding& finding : verdict.findings)
    out.line(annotation(finding.severity, finding.location, finding.rule->id, fullMessage(finding)));
}

}  // namespace podberth
