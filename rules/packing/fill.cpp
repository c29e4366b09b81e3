#include "rules/packing/fill.h"

#include <algorithm>
#include <array>

namespace podberth {
namespace {

using Shares = std::array<double, 3>;

Shares sharesOf(const Amounts& part, const Amounts& whole) {
  const auto share = [](std::int64_t one, std::int64_t all) {
    return static_cast<double>(one) / static_cast<double>(std::max<std::int64_t>(all, 1));
  };
  return {share(part.cpu, whole.cpu), share(part.memory, whole.memory), share(part.pods, whole.pods)};
}

class Search {
 public:
  Search(const Amounts& nodeSize, const Amounts& backlog, std::span<const FillItem> items, Effort effort)
      : best(items.size()), nodeSize_(nodeSize), items_(items), effort_(effort), taken_(items.size()) {
    // The scarcest resource should be filled completely, and the others as far as they will be on average.
    targets_ = sharesOf(backlog, nodeSize);
    const double scarcest = std::max(std::ranges::max(targets_), 1e-9);
    for (double& target : targets_) target /= scarcest;
  }

  void from(std::size_t first, const Amounts& room) {
    bool isFull = true;
    for (std::size_t i = first; i < items_.size() && !isOver(); ++i) {
      --effort_.steps;
      if (taken_[i] == items_[i].available || !room.holds(items_[i].each)) continue;
      isFull = false;
      ++taken_[i];
      from(i, room - items_[i].each);
      --taken_[i];
    }
    if (const double waste = isFull ? wasteOf(room) : leastWaste_; waste < leastWaste_) {
      leastWaste_ = waste;
      best = taken_;
    }
  }

  std::vector<std::int64_t> best;

 private:
  static constexpr double kNoneYet = 1e18;

  bool isOver() const { return leastWaste_ <= effort_.goodEnough || (effort_.steps <= 0 && leastWaste_ < kNoneYet); }

  double wasteOf(const Amounts& room) const {
    const Shares free = sharesOf(room, nodeSize_);
    double waste = 0;
    for (std::size_t i = 0; i < free.size(); ++i) waste += targets_[i] * std::max(0.0, targets_[i] - (1 - free[i]));
    return waste;
  }

  Amounts nodeSize_;
  std::span<const FillItem> items_;
  Effort effort_;
  Shares targets_{};
  std::vector<std::int64_t> taken_;
  double leastWaste_ = kNoneYet;
};

}  // namespace

std::vector<std::int64_t> bestFill(const Amounts& room, const Amounts& nodeSize, const Amounts& backlog,
                                   std::span<const FillItem> items, Effort effort) {
  // Each pod is one level of the search.
  constexpr std::int64_t kMostPods = 500;
  Search search(nodeSize, backlog, items, effort);
  search.from(0, {room.cpu, room.memory, std::min(room.pods, kMostPods)});
  return std::move(search.best);
}

}  // namespace podberth
