#include "webhook/kube/reflector.h"

#include <fmt/format.h>
#include <array>
#include <random>
#include "rules/document/limits.h"
#include "rules/document/parser/quick_json.h"

namespace podberth {
namespace {

constexpr std::chrono::milliseconds kFirstBackoff(200);
constexpr std::chrono::milliseconds kLongestBackoff(10'000);

// So that replicas and kinds do not all come back at once.
std::chrono::milliseconds jittered(std::chrono::milliseconds time) {
  std::random_device source;
  return time + std::chrono::milliseconds(std::uniform_int_distribution<std::int64_t>(0, time.count() / 2)(source));
}

Value parseWithoutBulk(std::string_view text) {
  static constexpr auto kUnread = std::to_array<std::string_view>(
      {"managedFields", "images", "conditions", "addresses", "nodeInfo", "volumesAttached", "volumesInUse", "used"});
  auto tree = parseJsonQuickly(text, {}, {text.size(), limits::kDepth, false, kUnread});
  return tree ? std::move(*tree) : parseJson(text);
}

}  // namespace

Reflector::Reflector(const std::string& kubeconfig, std::string path, Sink& sink)
    : api_(kubeconfig), path_(std::move(path)), sink_(&sink), thread_([this] { run(); }) {}

Reflector::~Reflector() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  // An interrupt misses a call that has yet to begin.
  while (!stopped_) {
    api_.interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  thread_.join();
}

void Reflector::run() {
  constexpr std::chrono::seconds kHealthyWatch(1);
  for (auto backoff = kFirstBackoff; !stopping_;) {
    const auto start = std::chrono::steady_clock::now();
    std::chrono::milliseconds asked(0);
    bool failed = true;
    try {
      if (version_.empty()) list();
      watch();
      failed = false;
    } catch (const ApiError& error) {
      // A version that is too old gives 410, and one that a restored API server has not reached gives 504.
      if (error.status == 410 || error.status == 504) version_.clear();
      asked = error.retryAfter;
      sink_->setFailure(error.what());
    } catch (const std::exception& error) {
      if (!stopping_) sink_->setFailure(error.what());
    }
    const auto lasted = std::chrono::steady_clock::now() - start;
    if (lasted > kLongestBackoff || (!failed && lasted > kHealthyWatch)) backoff = kFirstBackoff;
    if (!failed && lasted > kHealthyWatch) continue;
    if (!failed && backoff > kHealthyWatch) sink_->setFailure("the watch keeps ending at once");
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, std::max(asked, jittered(backoff)), [this] { return stopping_.load(); });
    backoff = std::min(backoff * 2, kLongestBackoff);
  }
  stopped_ = true;
}

void Reflector::list() {
  sink_->beginList();
  for (std::string next; !stopping_;) {
    const Value page = parseWithoutBulk(api_.fetch(fmt::format("{}?limit=100&continue={}", path_, queryValue(next))));
    if (!page["metadata"].has("resourceVersion")) throw std::runtime_error("the answer is no list");
    for (const Value& item : page["items"].items()) sink_->put(item);
    next = page["metadata"]["continue"].text;
    if (!next.empty()) continue;
    version_ = page["metadata"]["resourceVersion"].text;
    sink_->endList();
    return;
  }
}

void Reflector::watch() {
  // The server ends each watch, so a longer silence means a dead connection. It also checks our rights anew each time.
  const auto length = std::chrono::ceil<std::chrono::seconds>(jittered(std::chrono::seconds(40)));
  if (stopping_) return;
  api_.watch(
      fmt::format("{}?watch=1&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}", path_, length.count(),
                  queryValue(version_)),
      length + std::chrono::seconds(5), [this] { sink_->setFailure(""); },
      [this](std::string_view line) {
        // A watch from the same place would meet the same fault.
        const std::string before = std::exchange(version_, "");
        take(parseWithoutBulk(line));
        if (version_.empty()) version_ = before;
      });
}

void Reflector::take(const Value& event) {
  const std::string& type = event["type"].text;
  const Value& object = event["object"];
  if (type == "ERROR")
    throw ApiError(fmt::format("the watch ended with {}: {}", object["code"].text, prefix(object["message"].text, 300)),
                   static_cast<int>(object["code"].integer().value_or(0)),
                   std::chrono::seconds(
                       std::clamp<std::int64_t>(object["details"]["retryAfterSeconds"].integer().value_or(0), 0, 300)));
  if (type == "ADDED" || type == "MODIFIED") sink_->put(object);
  if (type == "DELETED") sink_->remove(object);
  version_ = object["metadata"]["resourceVersion"].text;
}

}  // namespace podberth
