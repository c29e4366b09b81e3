#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "rules/scheduler/snapshot/pod_selector.h"
#include "rules/scheduler/snapshot/selector_index.h"

namespace podberth {

// Keeps pods, and finds those that bear on another without going through them all. Only pods on a node are found.
class PodIndex {
 public:
  explicit PodIndex(const ClusterFacts& facts) : facts_(&facts) {}

  PodInfo& add(PodInfo podInfo);

  // Never called with Truth::No.
  void forEachSelected(const PodSelector& selector, const std::function<void(const PodInfo&, Truth)>& visit);
  // The pods whose required anti-affinity selects this one, each with its term.
  void forEachRepelling(const PodTraits& pod, const std::function<void(const PodInfo&, const PodTerm&, Truth)>& visit);
  std::int64_t lowestPriority() const { return lowestPriority_; }
  // Null if there is none.
  const PodInfo* userOf(const Claim& claim) const;

 private:
  using PodInfos = std::vector<const PodInfo*>;
  // Each index is made when it is first needed, and catches up with the pods added since.
  struct ByValue {
    std::size_t done = 0;
    std::unordered_map<std::string_view, PodInfos> pods;
  };
  struct Repulsion {
    const PodTerm* term;
    PodSelector selector;
    PodInfos owners;
  };

  const ByValue& byLabel(const std::string& key);
  void indexRepulsions();

  const ClusterFacts* facts_;
  std::deque<PodInfo> pods_;
  std::int64_t lowestPriority_ = std::numeric_limits<std::int64_t>::max();
  std::unordered_map<std::string, ByValue> byLabel_;
  std::unordered_map<const Claim*, PodInfos> byClaim_;
  std::size_t repulsionsDone_ = 0;
  std::vector<Repulsion> repulsions_;
  std::map<std::tuple<const PodTerm*, std::string_view, LabelSelector>, std::size_t> repulsionNumbers_;
  SelectorIndex repulsionSelectors_;
};

}  // namespace podberth
