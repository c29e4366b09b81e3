#include <fmt/format.h>

#include <map>

#include "lint/explain/answers.h"
#include "lint/report/reports.h"

namespace podberth {
namespace {

using Group = std::vector<const Answer*>;

std::string traitsOf(const EffectiveWorkload& workload) {
  if (workload->partial) return "partial pods";
  return fmt::format("{}, {}", workload->className.empty() ? "no class" : "class " + workload->className,
                     nameOf(qosOf(*workload.pod)));
}

// What is said of a poolFit can run to thousands of names, so only a hash of it is kept.
class GroupKeys {
 public:
  std::string of(const Answer& answer) {
    std::string key = fmt::format("{}\n{}\n{}", traitsOf(answer.workload), hashOf(answer.poolFit), answer.isStranded());
    key += answer.environment;
    if (answer.before) key += fmt::format("\n{}", hashOf(*answer.before));
    for (const Interruption& one : answer.interruptions) key += one.isProtected == true ? '+' : '-';
    return key;
  }

 private:
  std::size_t hashOf(const PoolFit& poolFit) {
    const auto [entry, isNew] = hashes_.try_emplace(poolFit.feasible);
    if (isNew)
      entry->second = std::hash<std::string>()(fmt::format(
          "{}\n{}\n{}", join(poolFit.fitting()), join(poolFit.preferred()), join(linesOf(poolFit.refusals()))));
    return entry->second;
  }

  std::map<const FeasiblePools*, std::size_t> hashes_;
};

class AnswerWriter {
 public:
  AnswerWriter(const Terminal& out, bool verbose)
      : out_(out), most_(verbose ? std::numeric_limits<std::size_t>::max() : 12) {}

  void write(const Group& group) const {
    const Answer& first = *group.front();
    out_.line(
        out_.paint(Terminal::Ink::Bold,
                   fmt::format("{}{}: {}", first.environment.empty() ? "" : fmt::format("in {}, ", first.environment),
                               traitsOf(first.workload), counted(group.size(), "workload"))));
    writeMembers(group);
    if (first.before) row("before", landingText(*first.before));
    writeLanding(group);
    writePending(group);
    if (!first.before) writeInterruptions(group);
    out_.line();
  }

 private:
  void row(std::string_view heading, const std::string& text) const {
    out_.line(fmt::format("  {:12}{}", heading, printable(text)));
  }

  static std::string landingText(const PoolFit& poolFit) {
    if (poolFit.fitting().empty()) return "no pool";
    return joinSome(poolFit.fitting(), 20) +
           (poolFit.preferred().empty() ? "" : "; preferred " + joinSome(poolFit.preferred(), 20));
  }

  void writeMembers(const Group& group) const {
    const auto shown = std::span(group).first(std::min(group.size(), most_));
    std::size_t width = 0;
    for (const Answer* answer : shown) width = std::max(width, titleOf(*answer->workload).size());
    for (const Answer* answer : shown) {
      const Resources requests = effectiveRequests(*answer->workload.pod);
      out_.line(
          fmt::format("  {:{}}  {}", printable(titleOf(*answer->workload)), width,
                      out_.paint(Terminal::Ink::Faint, requests.empty() ? "requests nothing" : describe(requests))));
    }
    // Every workload is named, so that searching the output for one finds its answer.
    Strings rest;
    for (const Answer* answer : std::span(group).subspan(shown.size())) rest.push_back(answer->workload->object->name);
    if (!rest.empty()) out_.line("  and " + printable(joinSome(rest, 200)));
  }

  void writeLanding(const Group& group) const {
    const Answer& first = *group.front();
    const PoolFit& poolFit = first.poolFit;
    if (poolFit.pools == nullptr) return;
    if (poolFit.fitting().empty()) {
      std::string outcome = first.switchedOff ? "no pool: it is switched off" : "no pool: it runs nowhere";
      if (first.workload.undecided) outcome = "unknown: its placement is filled in later";
      if (first.workload.elsewhere != nullptr) outcome = printable("no pool, but perhaps " + *first.workload.elsewhere);
      out_.line(
          fmt::format("  {:12}{}", "fits",
                      first.isStranded() ? out_.paint(Terminal::Ink::Red, "no pool: it stays Pending") : outcome));
    } else {
      out_.line(fmt::format("  {:12}{}", "fits", out_.paint(Terminal::Ink::Green, joinSome(poolFit.fitting(), 20))));
    }
    if (!poolFit.preferred().empty()) row("prefers", joinSome(poolFit.preferred(), 20));
    std::string_view heading = "not";
    for (const std::string& line : linesOf(poolFit.refusals())) row(std::exchange(heading, ""), line);
    Strings unchecked;
    for (const Answer* answer : group) {
      for (const std::string& one : answer->poolFit.unchecked(*answer->workload.pod)) addUnique(unchecked, one);
      const auto fits = answer->poolFit.fits();
      for (const FilterResult& fit : *fits) {
        for (const std::string& one : fit.fits() ? fit.unchecked : Strings()) addUnique(unchecked, one);
      }
    }
    if (!unchecked.empty()) row("unchecked", joinSome(unchecked));
  }

  void writePending(const Group& group) const {
    std::string_view heading = "no room";
    for (const Answer* answer : group) {
      if (answer->pending == answer->pendingBefore) continue;
      row(std::exchange(heading, ""),
          fmt::format("{}: {} of its {} pods stay Pending, against {} before", answer->workload->object->name,
                      answer->pending, answer->workload.replicas.least, answer->pendingBefore));
    }
  }

  void writeInterruptions(const Group& group) const {
    std::string_view heading = "interrupted";
    for (std::size_t i = 0; i < group.front()->interruptions.size(); ++i) {
      const Interruption& first = group.front()->interruptions[i];
      Strings details;
      for (const Answer* answer : group) {
        if (details.size() < 3) addUnique(details, answer->interruptions[i].detail);
      }
      const char* state = first.isProtected == true ? "protected" : "exposed";
      row(std::exchange(heading, ""),
          fmt::format("{:17}{:11}{}", first.cause, first.isProtected ? state : "unknown", join(details, "; or ")));
    }
  }

  const Terminal& out_;
  std::size_t most_;
};

// With the size of a node only if that has changed.
std::string extentText(const CapacityChange::Extent& own, const CapacityChange::Extent& other) {
  if (own.maxNodes == 0) return "no nodes";
  const std::string nodes =
      own.maxNodes ? "at most " + counted(static_cast<std::size_t>(*own.maxNodes), "node") : "any number of nodes";
  return own.perNode == other.perNode || own.perNode.empty() ? nodes
                                                             : fmt::format("{} ({})", nodes, describe(own.perNode));
}

}  // namespace

void writeAnswersText(const Explanation& explanation, bool verbose, const Terminal& out) {
  const std::vector<Answer>& answers = explanation.answers;
  std::vector<Group> groups;
  GroupKeys keys;
  std::map<std::string, std::size_t> index;
  for (const Answer& answer : answers) {
    const std::size_t at = index.try_emplace(keys.of(answer), groups.size()).first->second;
    if (at == groups.size()) groups.emplace_back();
    groups[at].push_back(&answer);
  }
  // What is stranded comes last, where the eye ends up.
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    return std::tuple(group.front()->isStranded(), std::string_view(group.front()->workload->className));
  });
  const AnswerWriter writer(out, verbose);
  for (const Group& group : groups) writer.write(group);

  const std::string unseen = explanation.notJudged > 0 ? fmt::format("; {} not judged", explanation.notJudged) : "";
  const auto stranded = std::ranges::count_if(answers, &Answer::isStranded);
  if (explanation.capacity) {
    for (const auto& [pool, before, now] : *explanation.capacity)
      out.line(printable(
          fmt::format("Pool {}: {} before, {} now.", pool, extentText(before, now), extentText(now, before))));
    std::int64_t pending = 0;
    for (const Answer& answer : answers) pending += answer.pending;
    out.line(answers.empty() ? "No workload's answer changes" + unseen + "."
                             : fmt::format("The answer changes for {}; {} stranded{}{}.",
                                           counted(answers.size(), "workload"), stranded,
                                           pending > 0 ? fmt::format(", and no room for {}",
                                                                     counted(static_cast<std::size_t>(pending), "pod"))
                                                       : "",
                                           unseen));
  } else if (!answers.empty() &&
             std::ranges::none_of(answers, [](const Answer& answer) { return answer.poolFit.pools != nullptr; })) {
    out.line(fmt::format("{}{}. To see where they land, give node pools with --pools or in the policy.",
                         counted(answers.size(), "workload"), unseen));
  } else {
    out.line(fmt::format("{}, {}, {} stranded{}.", counted(answers.size(), "workload"),
                         counted(groups.size(), "answer"), stranded, unseen));
  }
}

}  // namespace podberth
