#include "webhook/support/log.h"

#include <fmt/chrono.h>
#include <poll.h>
#include <unistd.h>

#include <climits>

#include "rules/document/write.h"

namespace podberth {

Log::Log() : writer_([this] { run(); }) {}

Log::~Log() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  writer_.join();
}

void Log::write(std::string_view level, std::string_view message, const Value& fields) {
  constexpr std::size_t kMostPending = std::size_t{4} << 20U;
  using std::chrono::milliseconds;
  const std::int64_t now =
      std::chrono::duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
  std::string line = fmt::format(R"({{"time":"{:%FT%T}.{:03}Z","level":"{}","message":{})", fmt::gmtime(now / 1000),
                                 now % 1000, level, inQuotes(message));
  line += fields.isEmpty() ? "}" : "," + toJson(fields).substr(1);

  const std::scoped_lock lock(mutex_);
  if (pending_.size() > kMostPending) {
    ++dropped_;
    return;
  }
  if (pending_.empty()) wake_.notify_one();
  pending_.append(line).push_back('\n');
}

void Log::run() {
  // Lines gather for this long, so that a busy server does not wake the writer for each.
  constexpr std::chrono::milliseconds kGathering(5);
  std::string lines;
  for (bool last = false; !last; lines.clear()) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !pending_.empty(); });
      lines.swap(pending_);
      last = stopping_;
    }
    flush(lines);
    if (!last) std::this_thread::sleep_for(kGathering);
  }
}

// A pipe that polls as writable takes PIPE_BUF bytes without blocking.
void Log::flush(std::string_view lines) {
  constexpr int kPatienceMilliseconds = 200;
  while (!lines.empty()) {
    pollfd output{STDERR_FILENO, POLLOUT, 0};
    if (::poll(&output, 1, kPatienceMilliseconds) <= 0) {
      if (stopping_) return;
      continue;
    }
    const ssize_t written = ::write(STDERR_FILENO, lines.data(), std::min<std::size_t>(lines.size(), PIPE_BUF));
    if (written < 0 && errno != EINTR && errno != EAGAIN) return;
    lines.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

}  // namespace podberth
