#include "lint/report/reports.h"
#include <fmt/format.h>
#include <map>
#include "lint/diff/difference.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

// Its first character says what it is, as in a diff: + for the better, - for the worse, ! for neither.
using Lines = Strings;

char markOf(const Difference::Change& change) { return change.strands() ? '-' : '!'; }

// Things that change alike share their lines.
void addChanges(const Difference::Changes& changes, std::size_t mostNames, Lines& lines) {
  std::vector<std::pair<const Difference::Change*, Strings>> groups;
  std::map<std::tuple<bool, bool, std::vector<Difference::Change::Aspect>>, std::size_t> known;
  for (const Difference::Change& change : changes) {
    const std::size_t at =
        known.try_emplace({change.before == nullptr, change.now == nullptr, change.aspects}, groups.size())
            .first->second;
    if (at == groups.size()) groups.emplace_back(&change, Strings());
    addUnique(groups[at].second, change.title());
  }
  for (const auto& [change, titles] : groups) {
    const char* fate = change->before == nullptr ? ": new" : "";
    lines.push_back(
        fmt::format("{} {}{}", markOf(*change), joinSome(titles, mostNames), change->now == nullptr ? ": gone" : fate));
    for (const auto& [name, before, now] : change->aspects)
      lines.push_back(fmt::format("    {}: {}{}", name, change->before != nullptr ? before + " -> " : "", now));
  }
}

void addFinding(const State::Item& one, std::string_view opening, bool verbose, Lines& lines) {
  constexpr std::size_t kMostDetails = 4;
  const std::string_view help = aspectOf(one, "help");
  lines.push_back(fmt::format("{} {}[{}]: {}", opening, nameOf(one.severity), aspectOf(one, "rule"), one.title));
  lines.push_back(fmt::format("    {}:{}{}{}", one.file, aspectOf(one, "line"), help.empty() ? "" : ": ", help));
  if (one.severity != Severity::Error) return;
  const StringViews details = split(aspectOf(one, "details"), '\n');
  for (const std::string_view detail :
       std::span(details).first(std::min(details.size(), verbose ? SIZE_MAX : kMostDetails))) {
    if (!detail.empty()) lines.push_back("    " + std::string(detail));
  }
  if (aspectOf(one, "written at") != "unknown")
    lines.push_back(fmt::format("    it is written at {}", aspectOf(one, "written at")));
}

// One changed line can strand hundreds of workloads. The first few stand for them.
std::vector<State::Item> fewForEachLine(const std::vector<State::Item>& findings, std::size_t most) {
  struct Group {
    std::size_t size = 0;
    std::size_t lastShown = 0;
  };
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, Group> groups;
  std::vector<State::Item> shown;
  for (const State::Item& one : findings) {
    Group& group = groups[{one.file, aspectOf(one, "line"), aspectOf(one, "rule")}];
    if (++group.size > most) continue;
    group.lastShown = shown.size();
    shown.push_back(one);
  }
  for (const auto& [place, group] : groups) {
    if (group.size > most)
      shown[group.lastShown].title += fmt::format("; the same goes for {} more", group.size - most);
  }
  return shown;
}

// Each part has a heading, and a blank line after it.
Lines linesOf(const Difference& difference, bool verbose, std::size_t mostEach) {
  const std::size_t mostNames = verbose ? SIZE_MAX : 4;
  Lines workloads;
  Lines capacity;
  Lines drills;
  Lines findings;
  addChanges(difference.workloads, mostNames, workloads);
  addChanges(difference.capacity, mostNames, capacity);
  for (const Difference::Change& one : difference.failingDrills)
    drills.push_back(fmt::format("- {} now fails: {}", one.title(), aspectOf(*one.now, "outcome")));
  for (const Difference::Change& one : difference.mendedDrills)
    drills.push_back(fmt::format("+ {} now survives", one.title()));
  for (const State::Item& one : fewForEachLine(difference.newFindings, verbose ? SIZE_MAX : 2))
    addFinding(one, "- new", verbose, findings);
  for (const Difference::Change& one : difference.mendedFindings)
    findings.push_back(
        fmt::format("+ mended {}[{}]: {}", nameOf(one.item().severity), aspectOf(one.item(), "rule"), one.title()));
  Lines policy;
  for (const std::string& phrase : difference.loosened) policy.push_back("- this change " + phrase);
  Lines unread;
  for (const State::Item& one : verbose ? difference.unreadable() : std::vector<State::Item>())
    addFinding(one, "!", verbose, unread);

  Lines all;
  for (const auto& [heading, lines] : {std::pair("Workloads", &workloads),
                                       {"Capacity", &capacity},
                                       {"Drills", &drills},
                                       {"Policy", &policy},
                                       {"Findings", &findings},
                                       {"Not read", &unread}}) {
    if (lines->empty()) continue;
    all.emplace_back(heading);
    std::ranges::move(std::span(*lines).first(std::min(mostEach, lines->size())), std::back_inserter(all));
    if (lines->size() > mostEach)
      all.push_back(fmt::format("  and {} more; `podberth diff --verbose` prints all",
                                counted(lines->size() - mostEach, "line")));
    all.emplace_back();
  }
  return all;
}

std::string oneLine(std::string_view text) { return join(split(printable(text), '\n'), "\\n"); }

Value changesValue(const Difference::Changes& changes) {
  Value list = Value::list();
  for (const Difference::Change& change : changes) {
    const char* fate = change.before == nullptr ? "new" : "changed";
    Value aspects = Value::list();
    for (const auto& [name, before, now] : change.aspects)
      aspects.append(
          Value::map({{"aspect", name}, {"before", change.before != nullptr ? Value(before) : Value()}, {"now", now}}));
    list.append(Value::map({{"name", change.title()},
                            {"status", change.now == nullptr ? "gone" : fate},
                            {"stranded", change.strands()},
                            {"changes", std::move(aspects)}}));
  }
  return list;
}

Value drillsValue(const Difference::Changes& changes) {
  Value list = Value::list();
  for (const Difference::Change& change : changes)
    list.append(Value::map({{"name", change.title()}, {"outcome", aspectOf(*change.now, "outcome")}}));
  return list;
}

Value findingValue(const State::Item& one) {
  const std::string_view details = aspectOf(one, "details");
  return Value::map({{"rule", aspectOf(one, "rule")},
                     {"severity", nameOf(one.severity)},
                     {"message", one.title},
                     {"environment", one.environment.empty() ? Value() : Value(one.environment)},
                     {"file", one.file},
                     {"line", parseInteger(aspectOf(one, "line"))},
                     {"details", details.empty() ? Value::list() : Value::listOf(split(details, '\n'))},
                     {"help", aspectOf(one, "help")}});
}

}  // namespace

void writeDifferenceText(const Difference& difference, bool verbose, const Terminal& out) {
  constexpr std::size_t kMostLines = 100;
  static const std::map<char, Terminal::Ink> kInks{
      {'-', Terminal::Ink::Red}, {'+', Terminal::Ink::Green}, {'!', Terminal::Ink::Yellow}};
  for (const std::string& line : linesOf(difference, verbose, verbose ? SIZE_MAX : kMostLines)) {
    const bool isPlain = line.empty() || line.starts_with(' ');
    out.line(isPlain ? oneLine(line)
                     : out.paint(kInks.contains(line.front()) ? kInks.at(line.front()) : Terminal::Ink::Bold,
                                 oneLine(line)));
  }
  out.line(difference.totals());
}

// Nothing in a fenced block is markup, and no line of ours can close it, since none starts with a backtick.
void writeDifferenceMarkdown(const Difference& difference, const Terminal& out) {
  // Five parts of this size stay under the 65,536 characters of a comment on GitHub.
  constexpr std::size_t kMostLines = 32;
  constexpr std::size_t kLongestLine = 360;
  Lines lines = linesOf(difference, false, kMostLines);
  if (difference.linesNotJudged > 0)
    out.line(fmt::format("**podberth: {} not judged.** Review {} yourself.\n",
                         counted(difference.linesNotJudged, "changed line"),
                         difference.linesNotJudged == 1 ? "it" : "them"));
  if (!lines.empty()) {
    lines.pop_back();
    out.line("```diff");
    for (const std::string& line : lines) {
      const std::string shown = oneLine(line);
      out.line(shown.size() <= kLongestLine ? shown : std::string(prefix(shown, kLongestLine)) + "...");
    }
    out.line("```\n");
  }
  out.line("**podberth:** " + difference.totals());
}

void writeDifferenceGitHub(const Difference& difference, const Terminal& out) {
  for (const std::string& phrase : difference.loosened)
    out.line(annotation(Severity::Warning, {}, "podberth", "This change " + phrase));
  for (const State::Item& one : fewForEachLine(difference.newFindings, 1)) {
    Location at = Location::ofFile(one.file);
    at.line = static_cast<std::uint32_t>(parseInteger(aspectOf(one, "line")).value_or(1));
    Strings parts{one.title, std::string(aspectOf(one, "details")), std::string(aspectOf(one, "help"))};
    std::erase(parts, "");
    out.line(annotation(one.severity, at, aspectOf(one, "rule"), join(parts, "\n")));
  }
  out.line(difference.totals());
}

void writeDifferenceJson(const Difference& difference, const Terminal& out) {
  Value newFindings = Value::list();
  Value mendedFindings = Value::list();
  Value unreadable = Value::list();
  for (const State::Item& one : difference.newFindings) newFindings.append(findingValue(one));
  for (const Difference::Change& one : difference.mendedFindings) mendedFindings.append(findingValue(one.item()));
  for (const State::Item& one : difference.unreadable()) unreadable.append(findingValue(one));
  out.line(toPrettyJson(Value::map({{"workloads", changesValue(difference.workloads)},
                                    {"capacity", changesValue(difference.capacity)},
                                    {"failingDrills", drillsValue(difference.failingDrills)},
                                    {"mendedDrills", drillsValue(difference.mendedDrills)},
                                    {"newFindings", std::move(newFindings)},
                                    {"mendedFindings", std::move(mendedFindings)},
                                    {"loosenedPolicy", Value::listOf(difference.loosened)},
                                    {"unreadable", std::move(unreadable)},
                                    {"linesNotJudged", difference.linesNotJudged},
                                    {"nodesBefore", difference.before.nodes},
                                    {"nodes", difference.now.nodes},
                                    {"notJudged", difference.now.summary.notJudged},
                                    {"totals", difference.totals()}})));
}

}  // namespace podberth
