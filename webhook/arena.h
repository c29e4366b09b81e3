#pragma once

namespace podberth {

// While one lives, this thread's small allocations are cut from one block, and freeing them costs next to nothing.
// What outlives it stays valid, and only keeps its block from being used again.
class Arena {
 public:
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
};

}  // namespace podberth
