#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include "webhook/admission/decision.h"
#include "webhook/http/server.h"

namespace podberth {

enum class Endpoint : std::uint8_t { Mutate, Validate };
enum class Reloadable : std::uint8_t { Policy, Certificate };

std::string_view nameOf(Endpoint endpoint);
std::string_view nameOf(Reloadable what);

// Every label value is one of the program's own constants, so no request can add a series.
class Metrics {
 public:
  struct Gauges {
    Mode mode;
    std::int64_t certificateExpiry;
    std::size_t connections;
    std::uint64_t droppedLogLines;
    std::vector<std::pair<std::string_view, bool>> watches;  // whether each kind is known
  };

  Metrics();

  // `result` is a decision's outcome, "bad_request", "abandoned" or "error".
  void countRequest(Endpoint endpoint, std::string_view result, std::chrono::nanoseconds took,
                    const Decision& decision);
  void countRefusal(RefusalReason why);
  void countReload(Reloadable what, bool succeeded);
  void clearFailure(Reloadable what);
  // In Prometheus' text format.
  std::string text(const Gauges& gauges) const;

 private:
  static constexpr std::array kBuckets{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0};
  struct Histogram {
    std::array<std::uint64_t, kBuckets.size() + 1> counts{};
    double seconds = 0;
  };
  using Counters = std::map<std::pair<std::string_view, std::string_view>, std::uint64_t>;

  mutable std::mutex mutex_;
  Counters requests_;
  Counters findings_;
  Counters patches_;
  Counters refusals_;
  Counters reloads_;
  Counters failing_;
  std::map<std::string_view, Histogram> latency_;
};

}  // namespace podberth
