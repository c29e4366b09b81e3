#pragma once

#include <string>
#include <vector>

#include "rules/document/text.h"

namespace podberth {

// One line of a finding's evidence.
struct Detail {
  static constexpr std::size_t kMostNamed = 6;

  explicit Detail(std::string words, const Strings& subjects = {})
      : text(std::move(words)),
        named(subjects.begin(), subjects.begin() + std::min<std::ptrdiff_t>(std::ssize(subjects), kMostNamed)),
        others(subjects.size() - named.size()) {}

  // "a, b, c and 12 more".
  std::string subjects() const { return join(named) + (others > 0 ? " and " + std::to_string(others) + " more" : ""); }

  std::string text;
  Strings named;       // the first few of the pools or nodes of which it is said
  std::size_t others;  // and how many more there are
};
using Details = std::vector<Detail>;

}  // namespace podberth
