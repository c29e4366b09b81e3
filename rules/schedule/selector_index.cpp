#include "rules/schedule/selector_index.h"

namespace podberth {

// Files it under the rarest label that it demands.
void SelectorIndex::add(const LabelSelector& selector, std::size_t number) {
  const Requirement* rarest = nullptr;
  std::size_t fewest = 0;
  for (const Requirement& requirement : selector.requirements) {
    if (requirement.op != Operator::In) continue;
    std::size_t crowd = 0;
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
  for (const std::string& value : rarest->values) byLabel_[rarest->key][value].push_back(number);
}

std::vector<std::size_t> SelectorIndex::candidates(const Labels& labels) const {
  Numbers found = unfiled_;
  for (const auto& [key, value] : labels) {
    const auto values = byLabel_.find(key);
    if (values == byLabel_.end()) continue;
    if (const auto filed = values->second.find(value); filed != values->second.end())
      found.insert(found.end(), filed->second.begin(), filed->second.end());
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

}  // namespace podberth
