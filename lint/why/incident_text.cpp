#include <fmt/format.h>

#include <ctime>

#include "lint/why/reports.h"

namespace podberth {
namespace {

void writeRow(const Terminal& out, std::string_view heading, std::string_view text) {
  writeLine(out, printable(fmt::format("  {:18}  {}", heading, text)));
}

void writeObstacles(const incidents::Obstacles& obstacles, const Terminal& out, std::size_t mostNamed) {
  for (const incidents::Obstacle& one : obstacles)
    writeRow(out, one.cause,
             one.pods.empty() ? one.detail : fmt::format("{} [{}]", one.detail, joinSome(one.pods, mostNamed)));
}

}  // namespace

// GitHub's runner obeys a line that starts with "::" after any white space, and "##[" anywhere in one.
void writeLine(const Terminal& out, std::string text) {
  const auto first = std::ranges::find_if(text, [](char c) { return c > ' ' && c <= '~'; });
  if (const auto at = static_cast<std::size_t>(first - text.begin()); text.compare(at, 2, "::") == 0)
    text.replace(at, 1, "\\x3a");
  std::string safe;
  for (const char c : text) {
    if (c == '[' && safe.ends_with("##")) {
      safe += "\\x5b";
    } else {
      safe += c;
    }
  }
  out.line(safe);
}

std::string timeSince(incidents::Time then) {
  const std::int64_t minutes = (std::time(nullptr) - then) / 60;
  if (then == 0 || minutes < 1) return "";
  if (minutes < 120) return fmt::format("{} min", minutes);
  return minutes < std::int64_t{48} * 60 ? fmt::format("{} h", minutes / 60)
                                         : fmt::format("{} days", minutes / 60 / 24);
}

void writeProblem(const incidents::Problem& problem, const Terminal& out, std::size_t mostNamed) {
  std::string when;
  if (problem.problem == "died" && problem.at != 0) {
    const std::string age = timeSince(problem.at);
    when = age.empty() ? " at " + incidents::timeText(problem.at) : " " + age + " ago";
  }
  writeLine(out,
            out.paint(problem.isStuck ? Terminal::Ink::Red : Terminal::Ink::Bold,
                      fmt::format("{} {}{}: {}", problem.subject.title(), problem.headline, when, problem.detail)));
  if (problem.problem == "died" && problem.pods.size() > 1)
    writeLine(out, "  pods: " + printable(joinSome(problem.pods, mostNamed)));
  for (const std::string& evidence : problem.evidence) writeLine(out, "  seen: " + printable(evidence));
  for (const std::string& remedy : problem.remedies)
    writeLine(out, fmt::format("  {} {}", out.paint(Terminal::Ink::Green, "help:"), printable(remedy)));
  out.line();
}

void writeKeptNodes(const incidents::KeptNodes& kept, const Terminal& out, std::size_t mostNamed) {
  std::map<std::string, Strings> unchecked;
  for (const incidents::KeptNode& node : kept.nodes) {
    const std::string pool = node.pool.empty() || node.pool == node.name ? "" : " of pool " + node.pool;
    writeLine(out, out.paint(Terminal::Ink::Bold, fmt::format("Node {}{} {}", node.name, pool,
                                                              node.staysBecause.empty() ? "may be removed" : "stays")));
    writeObstacles(node.staysBecause, out, mostNamed);
    if (node.staysBecause.empty() && !node.drainBlockedBy.empty()) {
      out.line("  but its drain would hang:");
      writeObstacles(node.drainBlockedBy, out, mostNamed);
    }
    for (const std::string& evidence : node.evidence) writeRow(out, "seen", evidence);
    for (const std::string& what : node.unchecked) unchecked[what].push_back(node.name);
  }
  for (const auto& [what, nodes] : unchecked)
    writeLine(out, printable(fmt::format("Unchecked for {}: {}", joinSome(nodes, mostNamed), what)));
  for (const incidents::Saving& saving : kept.savings) {
    const std::string cost =
        saving.monthlyCost ? fmt::format(", {:.2f} a month", saving.monthlyCost->approximately()) : "";
    writeLine(out, fmt::format("{} {}", out.paint(Terminal::Ink::Green, "help:"),
                               printable(fmt::format("to free {} ({}{}), {}", counted(saving.nodes.size(), "node"),
                                                     joinSome(saving.nodes, mostNamed), cost,
                                                     join(saving.changes, ", and ")))));
  }
  if (std::ranges::any_of(kept.savings, [](const incidents::Saving& one) { return !one.monthlyCost; }))
    out.line("For what those cost, set `prices` in the policy.");
  out.line();
}

}  // namespace podberth
