#include "webhook/support/memory_gate.h"

#include <algorithm>
#include <utility>

namespace podberth {

void MemoryGate::wakeFirst() {
  if (!waiting_.empty()) waiting_.front().turn.notify_one();
}

bool MemoryGate::mayOvertake() const {
  constexpr std::chrono::milliseconds kLongestOvertaken(20);
  return waiting_.empty() || std::chrono::steady_clock::now() - waiting_.front().since < kLongestOvertaken;
}

MemoryGate::Pass::Pass(MemoryGate& gate, std::size_t cost, const std::function<void()>& checkTime)
    : gate_(gate), cost_(std::min(cost, gate.budget_)) {
  std::unique_lock lock(gate.mutex_);
  const auto hasRoom = [&] { return gate.used_ + cost_ <= gate.budget_; };
  if (!hasRoom() || !gate.mayOvertake()) {
    const auto place = gate.waiting_.emplace(gate.waiting_.end());
    const auto leave = [&] {
      gate.waiting_.erase(place);
      gate.wakeFirst();
    };
    try {
      while (!place->turn.wait_for(lock, std::chrono::milliseconds(200),
                                   [&] { return place == gate.waiting_.begin() && hasRoom(); }))
        checkTime();
    } catch (...) {
      leave();
      throw;
    }
    leave();
  }
  gate.used_ += cost_;
}

MemoryGate::Pass::~Pass() { shrinkTo(0); }

void MemoryGate::Pass::shrinkTo(std::size_t cost) {
  if (cost >= cost_) return;
  const std::scoped_lock lock(gate_.mutex_);
  gate_.used_ -= std::exchange(cost_, cost) - cost;
  gate_.wakeFirst();
}

}  // namespace podberth
