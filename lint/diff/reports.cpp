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
    groups[at].second.push_back(change.title());
  }
  for (const auto& [change, titles] : groups) {
    const char* fate = change->before == nullptr ? ": new" : "";
    lines.push_back(
        fmt::format("{} {}{}", markOf(*change), joinSome(titles, mostNames), change->now == nullptr ? ": gone" : fate));
    for (const auto& [name, before, now] : change->aspects)
      lines.push_back(fmt::format("    {}: {}{}", name, change->before != nullptr ? before + " -> " : "", now));
  }
}

void addFindings(const Difference::Changes& findings, bool areNew, Lines& lines) {
  for (const Difference::Change& change : findings) {
    const State::Item& one = change.item();
    lines.push_back(fmt::format("{} {}[{}]: {}", areNew ? "- new" : "+ mended", nameOf(one.severity),
                                aspectOf(one, "rule"), areNew ? one.title : change.title()));
    const std::string_view help = aspectOf(one, "help");
    if (areNew)
      lines.push_back(fmt::format("    {}:{}{}{}", one.file, aspectOf(one, "line"), help.empty() ? "" : ": ", help));
  }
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
  addFindings(difference.newFindings, true, findings);
  addFindings(difference.mendedFindings, false, findings);

  Lines all;
  for (const auto& [heading, lines] :
       {std::pair("Workloads", &workloads), {"Capacity", &capacity}, {"Drills", &drills}, {"Findings", &findings}}) {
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

Value findingsValue(const Difference::Changes& changes) {
  Value list = Value::list();
  for (const Difference::Change& change : changes) {
    const State::Item& one = change.item();
    list.append(Value::map({{"rule", aspectOf(one, "rule")},
                            {"severity", nameOf(one.severity)},
                            {"message", one.title},
                            {"file", one.file},
                            {"line", parseInteger(aspectOf(one, "line"))},
                            {"help", aspectOf(one, "help")}}));
  }
  return list;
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
  // Four parts of this size stay under the 65,536 characters of a comment on GitHub.
  constexpr std::size_t kMostLines = 40;
  constexpr std::size_t kLongestLine = 360;
  Lines lines = linesOf(difference, false, kMostLines);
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

void writeDifferenceJson(const Difference& difference, const Terminal& out) {
  out.line(toPrettyJson(Value::map({{"workloads", changesValue(difference.workloads)},
                                    {"capacity", changesValue(difference.capacity)},
                                    {"failingDrills", drillsValue(difference.failingDrills)},
                                    {"mendedDrills", drillsValue(difference.mendedDrills)},
                                    {"newFindings", findingsValue(difference.newFindings)},
                                    {"mendedFindings", findingsValue(difference.mendedFindings)},
                                    {"nodesBefore", difference.before.nodes},
                                    {"nodes", difference.now.nodes},
                                    {"notJudged", difference.now.summary.notJudged},
                                    {"totals", difference.totals()}})));
}

}  // namespace podberth
