#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "rules/document/value.h"

namespace podberth {

// JSON lines on standard error. A thread of its own writes them, so a stalled log collector drops lines
// and never delays an admission.
class Log {
 public:
  Log();
  ~Log();
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;

  // `fields` is a map.
  void write(std::string_view level, std::string_view message, const Value& fields = Value::null());
  std::uint64_t dropped() const { return dropped_; }

 private:
  void run();
  void flush(std::string_view lines);

  std::mutex mutex_;
  std::condition_variable wake_;
  std::string pending_;
  std::atomic<bool> stopping_ = false;
  std::atomic<std::uint64_t> dropped_ = 0;
  std::thread writer_;
};

}  // namespace podberth
