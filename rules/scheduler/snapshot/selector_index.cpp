#include "rules/scheduler/snapshot/selector_index.h"
#include <limits>

namespace podberth {

// Files it under the rarest label that it requires.
void SelectorIndex::add(const LabelSelector& selector, std::size_t number) {
  const Requirement* rarest = nullptr;
  std::size_t fewest = 0;
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Operator::In && requirement.op != Operator::Exists) continue;
    std::size_t crowd = requirement.op == Operator::Exists ? byKey_[requirement.key].size() + 1 : 0;
    for (const std::string& value : requirement.values) crowd += byLabel_[requirement.key][value].size();
    if (rarest == nullptr || crowd < fewest) {
      rarest = &requirement;
      fewest = crowd;
    }
  }
  if (rarest == nullptr) {
    unfiled_.push_back(number);
    return;
  }
  if (rarest->op == Operator::Exists) byKey_[rarest->key].push_back(number);
  for (const std::string& value : rarest->values) byLabel_[rarest->key][value].push_back(number);
}

std::vector<std::size_t> SelectorIndex::candidates(const Labels& labels) const {
  return firstMatches(labels, std::numeric_limits<std::size_t>::max(), [](std::size_t /*number*/) { return true; });
}

std::vector<std::size_t> SelectorIndex::firstMatches(const Labels& labels, std::size_t most,
                                                     const std::function<bool(std::size_t)>& matches) const {
  Numbers found;
  const auto takeFrom = [&](const Numbers& numbers) {
    const std::size_t before = found.size();
    for (auto number = numbers.begin(); number != numbers.end() && found.size() - before < most; ++number) {
      if (matches(*number)) found.push_back(*number);
    }
  };
  takeFrom(unfiled_);
  for (const auto& [key, value] : labels) {
    if (const auto filed = byKey_.find(key); filed != byKey_.end()) takeFrom(filed->second);
    const auto values = byLabel_.find(key);
    if (values == byLabel_.end()) continue;
    if (const auto filed = values->second.find(value); filed != values->second.end()) takeFrom(filed->second);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  found.resize(std::min(found.size(), most));
  return found;
}

}  // namespace podberth
