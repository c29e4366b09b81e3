#include "webhook/memory_gate.h"

#include <algorithm>
#include <utility>

namespace podberth {

void MemoryGate::wakeFirst() {
  if (!waiting_.empty()) waiting_.front()->notify_one();
}

MemoryGate::Pass::Pass(MemoryGate& gate, std::size_t cost, const std::function<void()>& checkTime)
    : gate_(gate), cost_(std::min(cost, gate.budget_)) {
  std::unique_lock lock(gate.mutex_);
  const auto hasRoom = [&] { return gate.used_ + cost_ <= gate.budget_; };
  if (!gate.waiting_.empty() || !hasRoom()) {
    std::condition_variable turn;
    const auto place = gate.waiting_.insert(gate.waiting_.end(), &turn);
    const auto leave = [&] {
      gate.waiting_.erase(place);
      gate.wakeFirst();
    };
    try {
      while (!turn.wait_for(lock, std::chrono::milliseconds(200),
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
