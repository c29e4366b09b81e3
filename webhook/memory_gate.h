#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>

namespace podberth {

// Lets work in while the memory that it may take stays within a budget. Work that has room goes ahead of any that has
// only just begun to wait, or one queue would put every later request to sleep. Beyond that, the first come goes first.
class MemoryGate {
 public:
  explicit MemoryGate(std::size_t budget) : budget_(budget) {}

  class Pass {
   public:
    // Waits for room, and calls `checkTime`, which may throw, all the while. A cost beyond the budget goes in alone.
    Pass(MemoryGate& gate, std::size_t cost, const std::function<void()>& checkTime);
    ~Pass();
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;

    // For when the work proves smaller than was feared.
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
