#pragma once

#include "lint/diff/accounting.h"
#include "lint/io/terminal.h"

namespace podberth {

// What differs between two states. It borrows from both.
struct Difference {
  // `files` are the changed ones that are to be accounted for, and `top` is where their names start.
  Difference(const State& old, const State& current, const ChangedFiles& files, const fs::path& top,
             const Setup& setup);

  struct Change {
    struct Aspect {
      std::string_view name;
      std::string before;
      std::string now;
      auto operator<=>(const Aspect&) const = default;
    };

    const State::Item* before;  // null for what is new
    const State::Item* now;     // null for what is gone
    std::vector<Aspect> aspects;
    bool isTwin = false;  // only its file tells it from another

    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): at most one is null
    const State::Item& item() const { return now != nullptr ? *now : *before; }
    std::string title() const { return item().title + (isTwin ? " (" + item().file + ")" : ""); }
    bool strands() const;
  };
  using Changes = std::vector<Change>;

  // "2 workloads change, 1 stranded; 1 new finding". It holds no text of the user's.
  std::string totals() const;
  // Today, whether or not it could be at the base.
  std::vector<State::Item> unreadable() const;
  // Whether the change made some input unreadable.
  bool breaksInput() const;

  const State& before;
  const State& now;
  Changes workloads;
  Changes capacity;
  Changes failingDrills;
  Changes mendedDrills;
  std::vector<State::Item> newFindings;
  Changes mendedFindings;
  std::size_t linesNotJudged = 0;
  Strings loosened;  // how the change lets more pass
};

void writeDifferenceText(const Difference& difference, bool verbose, const Terminal& out);
void writeDifferenceMarkdown(const Difference& difference, const Terminal& out);
void writeDifferenceGitHub(const Difference& difference, const Terminal& out);
void writeDifferenceJson(const Difference& difference, const Terminal& out);

}  // namespace podberth
