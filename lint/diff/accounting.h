#pragma once

#include "lint/diff/state.h"

namespace podberth {

// Ties each changed line to the objects and pools that it changed. A line fed one if that is made from its file, and
// what the line now says, or no longer says, is among the differences in it. So it needs no help from any renderer.
class Accounting {
 public:
  struct Line {
    const ChangedFile* file;
    const ChangedLine* change;
    std::vector<std::string> subjects;  // their keys
    std::string doubt;                  // set if it is not judged
    std::string remedy;
  };

  // All must outlive it.
  Accounting(const ChangedFiles& files, const State& before, const State& now);

  // The line that most likely caused a new finding. Null if none did.
  const Line* causeOf(const State::Item& finding) const;
  // Those that may bear on placement and were not judged, but for the lines behind these findings.
  std::vector<Line> notJudged(const std::set<const State::Item*>& errors) const;

 private:
  struct Delta {
    const State::Subject* before = nullptr;
    const State::Subject* now = nullptr;
    std::set<std::string> removedWords;
    std::set<std::string> addedWords;
    bool onlyBounds = true;  // of a pool

    const State::Subject& subject() const { return now != nullptr ? *now : *before; }
  };

  void compare(const std::string& key, const State::Subject* before, const State::Subject* now);
  void match(const ChangedFile& file);
  const State::Subject* doubtOn(const Line& line, const std::string& key) const;

  std::map<std::string, Delta> deltas_;
  std::vector<Line> lines_;
};

}  // namespace podberth
