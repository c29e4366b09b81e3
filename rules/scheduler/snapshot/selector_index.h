#pragma once

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "rules/model/primitives/selector.h"

namespace podberth {

// Finds the few selectors, among very many, that a set of labels may meet. Selectors go by the caller's numbers.
class SelectorIndex {
 public:
  void add(const LabelSelector& selector, std::size_t number);
  // Every selector that matches, and some that do not, in ascending order.
  std::vector<std::size_t> candidates(const Labels& labels) const;

  // The first `most` for which `matches` holds, in ascending order.
  std::vector<std::size_t> firstMatches(const Labels& labels, std::size_t most,
                                        const std::function<bool(std::size_t)>& matches) const;

 private:
  using Numbers = std::vector<std::size_t>;

  std::unordered_map<std::string, std::unordered_map<std::string, Numbers>> byLabel_;
  std::unordered_map<std::string, Numbers> byKey_;
  Numbers unfiled_;
};

}  // namespace podberth
