#include "lint/io/parallel.h"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "lint/io/terminal.h"

namespace podberth {
namespace {

// Each worker holds a whole tree, so more of them would cost more memory than they save time.
constexpr std::size_t kMostWorkers = 8;

std::size_t availableCores() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<std::size_t>(CPU_COUNT(&allowed)) : 1;
}

void showProgress(const std::stop_token& stop, const std::function<std::string()>& status) {
  using namespace std::chrono_literals;
  const Terminal terminal(stderr);
  std::mutex mutex;
  std::condition_variable_any wake;
  std::unique_lock lock(mutex);
  bool shown = false;
  while (!wake.wait_for(lock, stop, shown ? 100ms : 700ms, [&] { return stop.stop_requested(); })) {
    terminal.write("\r\x1b[K" + status());
    shown = true;
  }
  if (shown) terminal.write("\r\x1b[K");
}

}  // namespace

void forEachInParallel(std::size_t count, std::string_view verb, std::string_view noun,
                       const std::function<void(std::size_t)>& work, Bound bound) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  std::exception_ptr failure;
  std::once_flag failed;
  const auto worker = [&] {
    try {
      // Neighbours in a dump are often alike, and share pages.
      const std::size_t batch = std::clamp<std::size_t>(count / 1024, 1, 64);
      for (std::size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch)) {
        for (std::size_t index = first; index < std::min(count, first + batch); ++index, ++done) work(index);
      }
    } catch (...) {
      next = count;
      std::call_once(failed, [&] { failure = std::current_exception(); });
    }
  };

  // Of loops within loops, only the outermost shows its progress.
  static std::atomic<bool> isShowing = false;
  std::jthread progress;
  if (count > 0 && ::isatty(STDERR_FILENO) != 0 && !isShowing.exchange(true)) {
    progress =
        std::jthread(showProgress, [&] { return fmt::format("{} {} of {} {}", verb, done.load(), count, noun); });
  }
  {
    const std::size_t workers =
        std::min({count, bound == Bound::ByCores ? availableCores() : kMostWorkers, kMostWorkers});
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < workers; ++i) helpers.emplace_back(worker);
    worker();
  }
  if (progress.joinable()) isShowing = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace podberth
