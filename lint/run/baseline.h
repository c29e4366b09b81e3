#pragma once

#include <array>
#include <set>
#include <string>

#include "rules/engine/finding.h"

namespace podberth {

// Findings that are known and accepted, by rule and object, so that they survive moved lines and files.
class Baseline {
 public:
  // Throws InputError.
  static Baseline read(const SourcePtr& source);

  void add(const Findings& findings);
  // Keeps only the entries that a run on this environment alone says nothing of.
  void forget(std::string_view environment);
  bool holds(const Finding& finding) const;
  // The object's own ignores, and the rules that it is listed with, so that no fix touches what was accepted.
  std::vector<Ignore> ignoresOf(const Object& object, std::string_view environment) const;
  std::size_t size() const { return entries_.size(); }
  // How many of its entries the other lacks.
  std::size_t sizeBeyond(const Baseline& other) const;
  // Sorted, one entry a line, so that it merges and reviews well.
  std::string text() const;

 private:
  using Entry = std::array<std::string, 5>;  // the last is the environment, or empty for all
  static Entry entryOf(const Finding& finding);

  std::set<Entry> entries_;
};

}  // namespace podberth
