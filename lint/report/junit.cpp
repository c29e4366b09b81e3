#include <fmt/format.h>
#include <unordered_map>

#include "lint/report/reports.h"
#include "rules/engine/rule.h"

namespace podberth {
namespace {

// XML 1.0 cannot hold control characters or U+FFFE and U+FFFF at all, even as references.
std::string escapeXml(std::string_view text) {
  Strings lines;
  for (const std::string_view line : split(text, '\n')) {
    std::string& escaped = lines.emplace_back();
    for (const char c : printable(line)) {
      escaped +=
          contains(std::string_view("<>&\"'"), c) ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
      if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
    }
  }
  return join(lines, "&#10;");
}

}  // namespace

void writeJUnit(const Verdict& verdict, Severity failing, const Terminal& out) {
  const auto fails = [&](const Finding& finding) { return finding.severity >= failing; };
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="0")", std::max<std::size_t>(verdict.findings.size(), 1),
                  std::ranges::count_if(verdict.findings, fails));
  out.line(R"(<?xml version="1.0" encoding="UTF-8"?>)");
  out.line(fmt::format("<testsuites name=\"podberth\" {0}>\n  <testsuite name=\"podberth\" {0}>", counts));
  // Some CI systems take a report with no test for a failure.
  if (verdict.findings.empty())
    out.line(fmt::format(R"(    <testcase classname="podberth" name="{} checked"/>)",
                         counted(verdict.summary.objects, "object")));
  // GitLab keeps only one of two cases with the same name.
  std::unordered_map<std::string, int> seen;
  for (const Finding& finding : verdict.findings) {
    const std::string file = escapeXml(finding.location.file());
    std::string title =
        fmt::format("{} {} {} at line {}", finding.rule->id, finding.kind(), finding.name(), finding.location.line);
    if (const int nth = ++seen[file + title]; nth > 1) title += fmt::format(" ({})", nth);
    const std::string name = escapeXml(title);
    const std::string body = escapeXml(fullMessage(finding));
    out.line(fmt::format(R"(    <testcase classname="{0}" name="{1}" file="{0}" line="{2}">)", file, name,
                         finding.location.line));
    out.line(fails(finding) ? fmt::format(R"(      <failure type="{}" message="{}">{}</failure>)", finding.rule->id,
                                          escapeXml(finding.message()), body)
                            : fmt::format("      <system-out>{}: {}</system-out>", nameOf(finding.severity), body));
    out.line("    </testcase>");
  }
  out.line("  </testsuite>\n</testsuites>");
}

}  // namespace podberth
