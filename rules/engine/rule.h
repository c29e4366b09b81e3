#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "rules/engine/finding.h"
#include "rules/evaluation/evaluation.h"
#include "rules/model/reader/read_object.h"

namespace podberth {

class Waivers;

// What a check reports through.
class Reporter {
 public:
  Reporter(const Policy& inForce, const Rule& rule, Findings& findings);

  // `statement` continues the subject's name: "has no class".
  Finding& report(const Workload& workload, Path path, std::string statement);
  Finding& report(const EffectiveWorkload& workload, Path path, std::string statement) {
    return report(*workload, std::move(path), std::move(statement));
  }
  Finding& report(const Object& object, Path path, std::string statement);
  Finding& report(const Pool& pool, Location location, std::string statement);
  Finding& report(Location location, std::string message);

  const Policy& policy;

 private:
  const Rule& rule_;
  Findings& findings_;
};

// A reporter that also sees the rest of one environment.
struct Context : Reporter {
  // Whether the findings will be shown, or only their fixes applied.
  enum class Purpose : std::uint8_t { Report, Fix };

  Context(Evaluation& of, const Rule& rule, Findings& findings, Purpose why);

  Evaluation& evaluation;
  const ClusterFacts& facts;
  PoolFitCache* pools;  // null where none are known
  Purpose purpose;
};

// What a whole run of the linter came to, once every environment has been judged and the waivers applied.
struct RunRecord {
  const Waivers& waivers;
  std::function<bool(const Rule&)> ran;
  Objects written;  // the reported objects that no tool rendered
  bool whole;       // false if only a part of the input is reported on
};

struct Rule {
  enum class Fixes : std::uint8_t { None, Safe, Unsafe, Both };
  // What a finding rests on. An error of a masking rule there hides it.
  enum class Basis : std::uint8_t { ItsField, WholePod };
  // For an object that environments share: in how many of them the fault must show.
  enum class Quorum : std::uint8_t { AnyEnvironment, EveryEnvironment };

  std::string_view id;
  Severity severity = Severity::Warning;
  std::string_view summary;      // when it fires
  std::string_view explanation;  // what happens in the cluster, and what the rule lets pass
  std::string_view remedy;
  // Files, each under a line "# NAME", as a diff from a version that fails to one that passes. The tests run both.
  std::string_view example;
  Fixes fixes = Fixes::None;
  bool needsPools = false;  // without them it is skipped, and the summary says so
  Basis basis = Basis::ItsField;
  Quorum quorum = Quorum::AnyEnvironment;
  bool masks = false;  // a field that it rejects is not judged further

  // A rule sets whichever hooks it needs. docs/architecture.md says when each runs.
  void (*onTree)(const ObjectTree&, Reporter&) = nullptr;
  void (*onWorkload)(const EffectiveWorkload&, Context&) = nullptr;
  void (*onObject)(const Object&, Context&) = nullptr;
  void (*onEnvironment)(Context&) = nullptr;
  void (*onPool)(const Pool&, Context&) = nullptr;
  void (*onFleet)(Context&) = nullptr;
  void (*onRun)(const RunRecord&, Reporter&) = nullptr;

  Severity severityUnder(const Policy& policy) const;
  FixSetting fixSetting(const Policy& policy) const;
  bool runsUnder(const Policy& policy, bool poolsKnown) const;
};
using Catalog = std::span<const Rule* const>;

}  // namespace podberth
