#include <fmt/format.h>

#include <map>

#include "lint/report/reports.h"
#include "rules/checks/catalog.h"

namespace podberth {
namespace {

using Ink = Terminal::Ink;

std::string placeOf(const Location& location) {
  return fmt::format("{}:{}:{}", location.file(), location.line, location.column);
}

std::string messageIn(const Finding& finding) {
  return finding.environment.empty() ? finding.message()
                                     : fmt::format("in {}, {}", finding.environment, finding.message());
}

void writeExcerpt(const Location& location, Ink ink, const Terminal& out) {
  if (!location.source) return;
  out.line(fmt::format("  {} {}", out.paint(Ink::Blue, "-->"), printable(placeOf(location))));
  if (location.excerpt.empty()) return;
  std::string text(location.excerpt);
  std::ranges::replace(text, '\t', ' ');
  const std::string number = std::to_string(location.line);
  const std::string gutter = out.paint(Ink::Blue, std::string(number.size(), ' ') + " |");
  const std::string lead(codePoints(printable(text.substr(0, location.caret))), ' ');
  out.line(gutter);
  out.line(fmt::format("{} {}", out.paint(Ink::Blue, number + " |"), printable(text)));
  out.line(fmt::format("{} {}{}", gutter, lead, out.paint(ink, std::string(location.width, '^'))));
  location.source->relieveSometimes();
}

void writeFinding(const Finding& finding, const Terminal& out) {
  const Ink ink = Terminal::inkFor(finding.severity);
  out.line(fmt::format("{}: {}", out.paint(ink, fmt::format("{}[{}]", nameOf(finding.severity), finding.rule->id)),
                       out.paint(Ink::Bold, messageIn(finding))));
  writeExcerpt(finding.location, ink, out);
  for (const std::string& detail : linesOf(finding.details)) out.line("  " + printable(detail));
  if (!finding.help.empty()) out.line(fmt::format("  {} {}", out.paint(Ink::Green, "help:"), printable(finding.help)));
  if (finding.fix)
    out.line(out.paint(Ink::Faint, finding.fix == Safety::Safe ? "  fixable with `podberth fix`"
                                                               : "  fixable with `podberth fix --unsafe`"));
}

void writeOthers(std::span<const Finding* const> others, const Terminal& out) {
  constexpr std::size_t kMostListed = 10;
  out.line(fmt::format("  the same goes for {} more:", others.size()));
  for (const Finding* other : others.first(std::min(others.size(), kMostListed))) {
    const std::string subject =
        other->workload != nullptr ? titleOf(*other->workload) : fmt::format("{} {}", other->kind(), other->name());
    out.line(fmt::format("    {}  {}{}", printable(placeOf(other->location)), printable(subject),
                         other->environment.empty() ? "" : " in " + printable(other->environment)));
  }
  if (others.size() > kMostListed)
    out.line(fmt::format("    and {} that --verbose shows", counted(others.size() - kMostListed, "other")));
}

// All of them as one finding, with each remedy said once.
void writeUnjudged(const std::vector<const Finding*>& findings, const Terminal& out, bool verbose) {
  constexpr std::size_t kMostListed = 10;
  const Severity severity = std::ranges::max(findings, {}, &Finding::severity)->severity;
  out.line(fmt::format("{}: {}",
                       out.paint(Terminal::inkFor(severity), fmt::format("{}[{}]", nameOf(severity), kNotJudged.id)),
                       out.paint(Ink::Bold, "podberth could not see the pods of these")));
  std::map<std::string_view, std::vector<const Finding*>> byRemedy;
  for (const Finding* finding : findings) byRemedy[finding->help].push_back(finding);
  for (const auto& [remedy, alike] : byRemedy) {
    const std::size_t listed = verbose ? alike.size() : std::min(alike.size(), kMostListed);
    for (const Finding* finding : std::span(alike).first(listed))
      out.line(
          fmt::format("  {}  {}", out.paint(Ink::Blue, placeOf(finding->location)), printable(messageIn(*finding))));
    if (listed < alike.size())
      out.line(fmt::format("  and {} that --verbose shows", counted(alike.size() - listed, "other")));
    out.line(fmt::format("    {} {}", out.paint(Ink::Green, "help:"), printable(remedy)));
  }
  out.line();
}

}  // namespace

void writeText(const Verdict& verdict, const Terminal& out, bool verbose) {
  constexpr std::size_t kLeastToGroup = 4;
  const auto causeOf = [](const Finding& one) {
    return std::tuple(one.rule->id, one.severity, std::string_view(one.statement), std::string_view(one.help));
  };
  std::map<decltype(causeOf(Finding())), std::vector<const Finding*>> byCause;
  for (const Finding& finding : verdict.findings) byCause[causeOf(finding)].push_back(&finding);
  std::vector<const Finding*> unjudged;
  for (const Finding& finding : verdict.findings) {
    if (finding.rule->id == kNotJudged.id) {
      unjudged.push_back(&finding);
      continue;
    }
    const std::vector<const Finding*>& alike = byCause[causeOf(finding)];
    const bool grouped = !verbose && alike.size() >= kLeastToGroup;
    if (grouped && alike.front() != &finding) continue;
    writeFinding(finding, out);
    if (grouped) writeOthers(std::span(alike).subspan(1), out);
    out.line();
  }
  if (!unjudged.empty()) writeUnjudged(unjudged, out, verbose);
  writeSummary(verdict.summary, out, verbose);
}

void writeSummary(const Summary& summary, const Terminal& out, bool verbose) {
  Strings outcome{counted(summary.errors, "error"), counted(summary.warnings, "warning")};
  if (summary.notes > 0) outcome.push_back(counted(summary.notes, "note"));
  Strings aside;
  if (summary.fixable > 0) aside.push_back(fmt::format("{} fixable", summary.fixable));
  if (summary.waived > 0) aside.push_back(fmt::format("{} waived", summary.waived));
  if (summary.baselined > 0) aside.push_back(fmt::format("{} in the baseline", summary.baselined));
  out.line(out.paint(
      Ink::Bold,
      fmt::format("Checked {} in {} from {}{}, skipped {}{}: {}{}.", counted(summary.workloads, "workload"),
                  counted(summary.objects, "object"), counted(summary.files, "file"),
                  summary.partial > 0 ? ", and " + counted(summary.partial, "partial pod") : "", summary.skippedCount(),
                  summary.notJudged > 0 ? fmt::format(", {} not judged", summary.notJudged) : "", join(outcome),
                  aside.empty() ? "" : " (" + join(aside) + ")")));
  for (const auto& [reason, names] : summary.skipped) {
    Strings distinct = names;
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    out.line(printable(fmt::format("Skipped {}, {}: {}", names.size(), describe(reason),
                                   joinSome(distinct, verbose ? distinct.size() : 3))));
  }
  if (summary.skippedRules.empty()) return;
  out.line(fmt::format("Skipped {} that need node pools{}; give them with --pools or in the policy.",
                       counted(summary.skippedRules.size(), "rule"),
                       verbose ? " (" + join(summary.skippedRules) + ")" : ""));
}

void writeError(const InputError& error, std::string_view label, const Terminal& out) {
  const Ink ink = label == "error" ? Ink::Red : Ink::Blue;
  out.line(fmt::format("{}: {}", out.paint(ink, label), out.paint(Ink::Bold, error.what())));
  writeExcerpt(error.location, ink, out);
  if (!error.help.empty()) out.line(fmt::format("  {} {}", out.paint(Ink::Green, "help:"), printable(error.help)));
}

Strings linesOf(const Details& details) {
  std::size_t width = 0;
  for (const Detail& detail : details) width = std::max(width, detail.subjects().size());
  Strings lines;
  for (const Detail& detail : details)
    lines.push_back(detail.named.empty() ? detail.text
                                         : fmt::format("{:{}}   {}", detail.subjects(), width, detail.text));
  return lines;
}

std::string fullMessage(const Finding& finding) {
  std::string text = messageIn(finding);
  for (const std::string& detail : linesOf(finding.details)) text.append("\n").append(detail);
  return finding.help.empty() ? text : text + "\nhelp: " + finding.help;
}

bool reportUnseen(const LoadedObjects& loaded, const Options& options) {
  Summary summary = summaryOf(loaded);
  summary.objects = loaded.objects.size();
  for (const InputError& fault : loaded.faults) writeError(fault, "error", Terminal(stderr, options.output.colour));
  if (reportTrouble(summary, options.input)) return true;
  if (const auto withheld = summary.skipped.extract(SkipReason::Withheld))
    tell("the cluster would not list these, so they are unknown: " + join(withheld.mapped()));
  if (summary.notJudged > 0)
    tell(fmt::format("{} not judged, so the answer leaves out their pods; `podberth lint` says which, and why",
                     summary.notJudged));
  if (summary.skippedCount() > 0)
    tell(fmt::format("skipped {}; `podberth lint` says which, and why", summary.skippedCount()));
  return false;
}

}  // namespace podberth
