#pragma once

namespace podberth {

// While one exists, this thread's small allocations come from one block, through a replaced operator new. Memory that
// outlives it stays valid, and keeps the block from being reused. jemalloc is slower here, and its cache for each
// thread makes every connection cost more.
class Arena {
 public:
  Arena();
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
};

}  // namespace podberth
