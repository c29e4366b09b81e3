#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <list>
#include <mutex>

namespace podberth {

// Lets work in, in the order of its arrival, while the memory that it may take stays within a budget.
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
  void wakeFirst();

  std::size_t budget_;
  std::mutex mutex_;
  std::size_t used_ = 0;
  std::list<std::condition_variable*> waiting_;
};

}  // namespace podberth
