#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <csignal>

#include "rules/engine/waivers.h"
#include "webhook/settings.h"
#include "webhook/sources.h"

namespace podberth {
namespace {

using namespace std::chrono_literals;

// SIGTERM and SIGINT, taken in turn by the main thread. It must exist before any other thread does.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&set_);
    sigaddset(&set_, SIGTERM);
    sigaddset(&set_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &set_, nullptr);
  }

  // The signal that came in that time, or 0.
  int await(std::chrono::milliseconds most) const {
    const timespec timeout{most.count() / 1000, most.count() % 1000 * 1'000'000};
    return std::max(::sigtimedwait(&set_, nullptr, &timeout), 0);
  }

 private:
  sigset_t set_{};
};

void prepareProcess() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
#ifdef __GLIBC__
  // Left to itself, glibc keeps an arena for nearly every thread, each as large as its largest request ever was.
  ::mallopt(M_ARENA_MAX, 4);
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 4 << 20);
#endif
}

class Webhook {
 public:
  explicit Webhook(const ServeSettings& settings)
      : settings_(settings), policy_(settings.policy, telemetry_), certificates_(settings, telemetry_) {}

  int run(const StopSignals& signals) {
    const auto [host, port] = splitHostAndPort(settings_.listen, std::nullopt);
    while (!certificates_.tls().isReady()) {
      if (signals.await(20ms) != 0) return 0;
    }
    HttpServer server(certificates_.tls().get(), settings_.limits, routes(),
                      [this](Refusal why) { telemetry_.metrics.countRefusal(why); });
    server_ = &server;
    const int bound = server.start(host, port);
    telemetry_.log.write(
        "info", "listening",
        Value::map({{"host", host}, {"port", bound}, {"mode", nameOf(settings_.mode)}, {"version", PODBERTH_VERSION}}));

    int signal = 0;
    while ((signal = signals.await(500ms)) == 0) {
      if (!server.isListening()) throw std::runtime_error("the listening socket failed");
      policy_.poll();
      certificates_.poll();
    }
    // Endpoints take a while to drop a pod, and the API server keeps its connections until told otherwise.
    ready_ = false;
    server.shedConnections();
    telemetry_.log.write("info", "shutting down");
    if (signal == SIGTERM) signals.await(settings_.shutdownDelay);
    return 0;
  }

 private:
  std::vector<Route> routes() {
    const bool guarded = !settings_.clientAuthorityFile.empty();
    return {
        {"/mutate", true, guarded, [this](const std::string& body) { return admit(Endpoint::Mutate, body); }},
        {"/validate", true, guarded, [this](const std::string& body) { return admit(Endpoint::Validate, body); }},
        {"/healthz", false, false, [](const std::string&) { return HttpReply{200, "ok\n"}; }},
        {"/readyz", false, false,
         [this](const std::string&) { return ready_ ? HttpReply{200, "ok\n"} : HttpReply{503, "shutting down\n"}; }},
        {"/metrics", false, false, [this](const std::string&) { return metrics(); }}};
  }

  HttpReply metrics() const {
    const Metrics::Gauges gauges{settings_.mode, certificates_.tls().expiry().time_since_epoch().count(),
                                 server_->openConnections(), telemetry_.log.dropped()};
    return {200, telemetry_.metrics.text(gauges), "text/plain; version=0.0.4; charset=utf-8"};
  }

  HttpReply admit(Endpoint endpoint, const std::string& body) {
    // A tree is many times the size of its text, so large reviews take turns.
    constexpr std::size_t kLargeReview = std::size_t{128} * 1024;
    std::unique_lock turn(largeReview_, std::defer_lock);
    if (body.size() > kLargeReview) turn.lock();

    const auto start = std::chrono::steady_clock::now();
    Decision decision;
    Value fields = Value::map({{"endpoint", nameOf(endpoint)}, {"mode", nameOf(settings_.mode)}});
    HttpReply reply;
    std::string_view result;
    try {
      reply = decide(endpoint, body, decision, fields);
      result = nameOf(decision.outcome);
    } catch (const BadReview& error) {
      reply = {400, std::string(error.what()) + "\n"};
      result = "bad_request";
      fields.set("error", error.what());
    } catch (const std::exception& error) {
      // A denial would hold whatever the failurePolicy says; a 500 leaves the choice to it.
      reply = {500, "internal error\n"};
      result = "error";
      fields.set("error", error.what());
    }
    const auto took = std::chrono::steady_clock::now() - start;
    fields.set("decision", result);
    fields.set("microseconds", took / 1us);
    telemetry_.metrics.countRequest(endpoint, result, took, decision);
    telemetry_.log.write(reply.status == 200 ? "info" : "error", "admission", fields);
    return reply;
  }

  HttpReply decide(Endpoint endpoint, const std::string& body, Decision& decision, Value& fields) const {
    constexpr std::size_t kLongestField = 256;
    const Review review = Review::parse(body);
    for (const auto& [key, value] : {std::pair("uid", &review.uid),
                                     {"operation", &review.operation},
                                     {"kind", &review.kind},
                                     {"namespace", &review.inNamespace},
                                     {"name", &review.name}}) {
      fields.set(key, prefix(*value, kLongestField));
    }
    const std::string today = dateOf(wallClock().time_since_epoch().count());
    decision = (endpoint == Endpoint::Mutate ? mutate : validate)(review, *policy_.current(), settings_.mode, today);
    if (!decision.remarks.empty()) fields.set("findings", Value::listOf(decision.rules()));
    if (!decision.fixes.empty()) fields.set("fixes", Value::listOf(decision.fixes));
    if (settings_.mode != Mode::Enforce && !decision.remarks.empty() && decision.remarks.front().denies)
      fields.set("wouldDeny", true);
    return {200, responseTo(review, decision, settings_.mode), "application/json"};
  }

  const ServeSettings& settings_;
  Telemetry telemetry_;
  PolicySource policy_;
  CertificateSource certificates_;
  const HttpServer* server_ = nullptr;
  std::atomic<bool> ready_ = true;
  std::mutex largeReview_;
};

}  // namespace

int serve(const ServeSettings& settings) {
  const StopSignals signals;
  prepareProcess();
  return Webhook(settings).run(signals);
}

}  // namespace podberth
