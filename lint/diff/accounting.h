#pragma once

#include <deque>
#include "lint/diff/state.h"

namespace podberth {

// Ties each changed line to the objects and pools that it changed. A line fed one if that is made from its file, and
// what the line now says, or no longer says, is among the differences in it. So it needs no help from any renderer.
class Accounting {
  struct Delta;

 public:
  struct Line {
    const ChangedFile* file;
    const ChangedLine* change;
    std::string doubt;  // set if it is not judged
    std::string remedy;
    std::set<std::string> words;  // of what it says now
    std::vector<const Delta*> fed;
  };

  // All must outlive it.
  Accounting(const ChangedFiles& files, const State& before, const State& now);

  // The line that most likely caused a new finding. Null if none did.
  const Line* causeOf(const State::Item& finding) const;
  // Whether the finding's own object has changed, and may be meant for a new pool that podberth does not see.
  bool mayBeForNewPool(const State::Item& finding) const;
  // Those that may bear on placement and were not judged, but for the lines behind these findings.
  std::vector<Line> notJudged(const std::set<const State::Item*>& errors) const;

 private:
  // How one object or pool differs.
  struct Delta {
    const State::Subject& subject;  // today's, unless it is gone
    const State::Subject* before = nullptr;
    const State::Subject* now = nullptr;
    std::set<std::string> removedWords;
    std::set<std::string> addedWords;
    bool onlyBounds = true;          // of a pool
    std::vector<const Line*> lines;  // that fed it
    std::vector<Line*> suspects;     // which share a word with it, but under no key of placement
  };

  void compare(const std::string& key, Delta delta);
  void match(const ChangedFile& file);
  static const State::Subject* doubtOn(const Line& line, const Delta& delta);
  void tieUnexplained(Delta& delta);

  const State& before_;
  const State& now_;
  bool addsUnseenPool_ = false;
  std::map<std::string, Delta> deltas_;
  std::deque<Line> lines_;
  // By environment, the lines that fed any pool, and those that fed anything else.
  std::map<std::pair<std::string, bool>, std::vector<const Line*>> linesIn_;
};

}  // namespace podberth
