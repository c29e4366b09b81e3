#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>

namespace podberth {

// A semaphore that counts bytes: work waits until its estimated memory fits the budget. Waiters go in order, but work
// that fits may pass one that has waited only briefly. Otherwise a single wait would make every later request sleep.
class MemoryGate {
 public:
  explicit MemoryGate(std::size_t budget) : budget_(budget) {}

  class Pass {
   public:
    // Waits for room, calling `checkTime`, which may throw, at intervals. A cost beyond the budget runs alone.
    Pass(MemoryGate& gate, std::size_t cost, const std::function<void()>& checkTime);
    ~Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    // Gives back part of the budget, once a lower estimate is known.
    void shrinkTo(std::size_t cost);

   private:
    MemoryGate& gate_;
    std::size_t cost_;
  };

 private:
  struct Waiter {
    std::condition_variable turn;
    std::chrono::steady_clock::time_point since = std::chrono::steady_clock::now();
  };

  void wakeFirst();
  bool mayOvertake() const;

  std::size_t budget_;
  std::mutex mutex_;
  std::size_t used_ = 0;
  std::list<Waiter> waiting_;
};

}  // namespace podberth
