#pragma once

#include "lint/input/corpus.h"

namespace podberth {

class Baseline;

struct Summary {
  std::size_t files = 0;
  std::size_t objects = 0;
  std::size_t workloads = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t notes = 0;
  std::size_t fixable = 0;  // safely
  std::size_t waived = 0;
  std::size_t baselined = 0;
  std::size_t unreadable = 0;
  std::size_t notJudged = 0;
  std::size_t mentions = 0;  // those of them that are only sources for another tool
  Skipped skipped;
  StringViews skippedRules;  // for want of pools

  std::size_t skippedCount() const;
};

// Findings point into the corpus that they came from.
struct Verdict {
  Findings findings;  // located, and in the order of the files
  Summary summary;
};

// Runs every rule. `record` is given the findings before `known` takes any away.
Verdict judge(Corpus& corpus, const Setup& setup, const Baseline* known = nullptr, Baseline* record = nullptr);

// The same for each reading, as one verdict.
Verdict judge(std::vector<Reading>& readings, const Baseline* known, Baseline* record);

// Says on standard error why the input cannot be trusted, if so.
bool reportTrouble(const Summary& summary, const InputOptions& input);
// For a command that lists no findings: says there too what could not be read, and what was skipped.
bool reportUnseen(const Corpus& corpus, const Options& options);
Exit exitFor(const Summary& summary, const InputOptions& input, const GateOptions& gate);
// How many things make pods that could not be seen.
std::size_t countUnjudged(const Corpus& corpus);

}  // namespace podberth
