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

// Says on standard error why the input cannot be trusted, if so.
bool reportTrouble(const Summary& summary, const InputOptions& input);
// For a command that lists no findings: says there too what could not be read, and what was skipped.
bool reportUnseen(const Corpus& corpus, const Options& options);
Exit exitFor(const Summary& summary, const InputOptions& input, const GateOptions& gate);

}  // namespace podberth
