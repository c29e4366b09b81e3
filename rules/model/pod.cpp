#include "rules/model/pod.h"

namespace podberth {
namespace {

// Lengths go in too, so that no two lists of words give one key.
void addWord(std::string& key, std::string_view word) {
  key.append(std::to_string(word.size())).append(":").append(word);
}

void addTerm(std::string& key, const Term& term) {
  for (const Requirements* group : {&term.labels, &term.fields}) {
    key += '(';
    for (const Requirement& requirement : *group) {
      key += static_cast<char>('A' + static_cast<int>(requirement.op));
      addWord(key, requirement.key);
      for (const std::string& value : requirement.values) addWord(key, value);
    }
  }
}

}  // namespace

std::string placementKey(const Pod& pod) {
  std::string key;
  addWord(key, pod.nodeName);
  for (const Toleration& toleration : pod.tolerations) {
    key += static_cast<char>('a' + static_cast<int>(toleration.test));
    for (const std::string* word : {&toleration.key, &toleration.value, &toleration.effect}) addWord(key, *word);
  }
  for (const auto& [label, value] : pod.nodeSelector) {
    key += '=';
    addWord(key, label);
    addWord(key, value);
  }
  if (pod.required) {
    key += '!';
    for (const Term& term : *pod.required) addTerm(key, term);
  }
  for (const Preference& preference : pod.preferred) {
    key.append("?").append(std::to_string(preference.weight));
    addTerm(key, preference.term);
  }
  return key;
}

PodPtr PodTable::intern(PodPtr pod) {
  std::string key = placementKey(*pod) + pod->specPath.pointer();
  for (const Container& container : pod->containers) {
    key += container.name;
    for (const Resources* amounts : {&container.requests, &container.limits}) {
      for (const auto& [name, amount] : *amounts) key += std::to_string(amount.milli());
    }
  }
  for (const AntiAffinity& rule : pod->antiAffinity) addTerm(key, Term{.labels = rule.selector.requirements});
  key += join(pod->localVolumes);
  const std::size_t hash = std::hash<std::string>()(key);

  const std::scoped_lock lock(mutex_);
  const auto [begin, end] = pods_.equal_range(hash);
  // Pods can differ in what the key leaves out. Giving up on a crowded bucket costs memory, never time.
  constexpr int kMostCompared = 8;
  int compared = 0;
  for (auto known = begin; known != end; ++known) {
    if (*known->second == *pod) return known->second;
    if (++compared == kMostCompared) return pod;
  }
  return pods_.emplace(hash, std::move(pod))->second;
}

}  // namespace podberth
