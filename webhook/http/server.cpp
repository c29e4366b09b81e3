#include "webhook/http/server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <charconv>

#include "webhook/http/connection.h"
#include "webhook/http/httplib_config.h"

namespace podberth {
namespace {

constexpr std::size_t kHeaderBytes = std::size_t{32} * 1024;
// Bodies may hold this much between them, beyond a first part that each gets free.
constexpr std::size_t kSharedBodyBytes = std::size_t{40} << 20U;
constexpr std::size_t kFreeBodyBytes = std::size_t{16} * 1024;

// httplib has limits of its own on headers, and does not tell a breach of them from bad syntax.
struct HeadSize {
  std::size_t lines = 0;
  std::size_t line = 0;
  bool isExcessive = false;

  void add(char byte) {
    ++line;
    isExcessive =
        isExcessive || (lines > 0 && line > CPPHTTPLIB_HEADER_MAX_LENGTH) || lines > CPPHTTPLIB_HEADER_MAX_COUNT;
    if (byte != '\n') return;
    ++lines;
    line = 0;
  }
};

// The API server says how long it will wait, and never waits longer than 30 s.
std::chrono::milliseconds patienceOf(const httplib::Request& request) {
  constexpr std::int64_t kLongest = 30'000;
  const std::string text = request.get_param_value("timeout");
  std::int64_t count = 0;
  const std::string_view unit = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  if (count <= 0 || count > kLongest || (unit != "s" && unit != "ms")) return std::chrono::milliseconds(kLongest);
  return std::chrono::milliseconds(unit == "s" ? count * 1000 : count);
}

// httplib parses and routes; the connection under it is ours, for the sake of deadlines and reloading.
class ConnectionStream final : public httplib::Stream {
 public:
  explicit ConnectionStream(Connection& over) : connection(over) {}

  bool is_readable() const override { return true; }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  ssize_t read(char* into, size_t size) override {
    const ssize_t count = connection.read(into, size);
    for (ssize_t i = 0; !routed && i < count; ++i) head.add(into[i]);
    return count;
  }
  ssize_t write(const char* bytes, size_t size) override { return connection.write({bytes, size}); }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return connection.socket(); }
  time_t duration() const override { return 0; }

  Connection& connection;
  HeadSize head;
  bool routed = false;
  bool closing = false;
};

// httplib gives its handlers no way to the stream, and each connection has a thread to itself.
thread_local ConnectionStream* currentStream = nullptr;

class ThreadPerConnection final : public httplib::TaskQueue {
 public:
  ThreadPerConnection(std::size_t most, std::atomic<std::size_t>& open, std::function<void()> full)
      : most_(most), open_(open), full_(std::move(full)) {}

  bool enqueue(std::function<void()> serve) override {
    std::erase_if(workers_, [](const Worker& worker) { return worker.done.load(); });
    if (open_ >= most_) {
      full_();
      return false;
    }
    Worker& worker = workers_.emplace_back();
    ++open_;
    try {
      worker.thread = std::jthread([this, &worker, serve = std::move(serve)] {
        serve();
        --open_;
        worker.done = true;
      });
    } catch (const std::system_error&) {
      --open_;
      workers_.pop_back();
      full_();
      return false;
    }
    return true;
  }

  void shutdown() override { workers_.clear(); }

 private:
  struct Worker {
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  std::size_t most_;
  std::atomic<std::size_t>& open_;
  std::function<void()> full_;
  std::list<Worker> workers_;
};

// One body's share of kSharedBodyBytes, which grows only with what has really arrived.
class BodyShare {
 public:
  explicit BodyShare(std::atomic<std::size_t>& total) : total_(total) {}
  ~BodyShare() { total_ -= held_; }
  BodyShare(const BodyShare&) = delete;
  BodyShare& operator=(const BodyShare&) = delete;

  bool growTo(std::size_t bytes, std::size_t most) {
    if (bytes <= kFreeBodyBytes) return true;
    return (total_ += bytes - std::exchange(held_, bytes)) <= most;
  }

 private:
  std::atomic<std::size_t>& total_;
  std::size_t held_ = 0;
};

// IPv6's wildcard takes IPv4 too, but some nodes have IPv6 switched off.
const char* everyAddress() {
  const int probe = ::socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (probe < 0) return "0.0.0.0";
  ::close(probe);
  return "::";
}

}  // namespace

bool HttpCall::isAbandoned() const {
  // A client may close its sending half and still wait, but no API server does.
  pollfd peer{socket, POLLRDHUP, 0};
  return std::chrono::steady_clock::now() > deadline || ::poll(&peer, 1, 0) > 0;
}

class HttpServer::Impl final : public httplib::Server {
 public:
  Impl(SSL_CTX* tls, HttpLimits limits, std::vector<Route> routes, std::function<void(RefusalReason)> refused)
      : tls_(tls), limits_(limits), routes_(std::move(routes)), refused_(std::move(refused)) {
    new_task_queue = [this] {
      return new ThreadPerConnection(limits_.connections, open, [this] { refused_(RefusalReason::Connections); });
    };
    set_tcp_nodelay(true);
    // The default is SO_REUSEPORT, which would let a second server share the port in silence.
    set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    set_payload_max_length(limits_.bodyBytes);
    set_pre_routing_handler([this](const auto& request, auto& response) { return screen(request, response); });
    set_post_routing_handler([this](const auto& /*request*/, auto& response) { finish(response); });
    for (const Route& route : routes_) {
      if (route.post) {
        Post(route.path, [this, &route](const auto& request, auto& response, const httplib::ContentReader& reader) {
          receive(route, request, response, reader);
        });
      } else {
        Get(route.path,
            [&route](const auto& /*request*/, auto& response) { send(route.handle({"", {}, -1}), response); });
      }
    }
  }

  ~Impl() override {
    stop();
    ::eventfd_write(stopping_, 1);
    if (listener.joinable()) listener.join();
    ::close(stopping_);
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  std::thread listener;
  std::atomic<bool> shedding = false;
  std::atomic<std::size_t> open = 0;

 private:
  static void send(HttpReply reply, httplib::Response& response) {
    response.status = reply.status;
    response.set_content(std::move(reply.body), reply.type);
  }

  HandlerResponse refuse(RefusalReason why, int status, const char* text, httplib::Response& response) {
    refused_(why);
    currentStream->connection.allow(0);
    send({status, std::string(text) + "\n"}, response);
    return HandlerResponse::Handled;
  }

  // Runs before any of the body is read. Chunked and compressed bodies are where httplib's open advisories lie.
  HandlerResponse screen(const httplib::Request& request, httplib::Response& response) {
    currentStream->routed = true;
    if (request.has_header("Transfer-Encoding"))
      return refuse(RefusalReason::Encoding, 411, "send a Content-Length, and no Transfer-Encoding", response);
    if (request.has_header("Content-Encoding") || request.is_multipart_form_data())
      return refuse(RefusalReason::Encoding, 415, "send plain JSON", response);
    const auto route = std::ranges::find(routes_, request.path, &Route::path);
    if (route == routes_.end()) return refuse(RefusalReason::Route, 404, "no such route", response);
    if (request.method != (route->post ? "POST" : "GET"))
      return refuse(RefusalReason::Route, 405, "wrong method", response);
    if (route->needsClientCertificate && !currentStream->connection.hasVerifiedPeer()) {
      return refuse(RefusalReason::ClientCertificate, 403, "a client certificate is required", response);
    }
    const std::string written = request.get_header_value("Content-Length");
    const bool wellFormed = request.get_header_value_count("Content-Length") == 1 && !written.empty() &&
                            written.find_first_not_of("0123456789") == std::string::npos;
    if (route->post && !wellFormed) return refuse(RefusalReason::Encoding, 411, "send one Content-Length", response);
    const std::size_t length = request.get_header_value_u64("Content-Length");
    if (length > (route->post ? limits_.bodyBytes : 0))
      return refuse(RefusalReason::Body, 413, "the body is too large", response);
    currentStream->connection.allow(length);
    return HandlerResponse::Unhandled;
  }

  void receive(const Route& route, const httplib::Request& request, httplib::Response& response,
               const httplib::ContentReader& reader) {
    // Room for the JSON parser's padding, so that it need not copy the body.
    constexpr std::size_t kPadding = 64;
    const std::size_t length = request.get_header_value_u64("Content-Length");
    const auto deadline = std::chrono::steady_clock::now() + patienceOf(request);
    std::string body;
    body.reserve(length + kPadding);
    BodyShare share(bodyBytes_);
    bool hasRoom = true;
    reader([&](const char* bytes, std::size_t size) {
      hasRoom = share.growTo(body.size() + size, std::max(kSharedBodyBytes, limits_.bodyBytes));
      body.append(bytes, size);
      return hasRoom;
    });
    if (!hasRoom) {
      refuse(RefusalReason::Memory, 503, "too many large requests at once", response);
    } else if (body.size() < length) {
      const bool slow = currentStream->connection.timedOut();
      refuse(slow ? RefusalReason::Timeout : RefusalReason::Body, slow ? 408 : 400, "the body is incomplete", response);
    } else {
      send(route.handle({body, deadline, currentStream->socket()}), response);
    }
  }

  void finish(httplib::Response& response) {
    ConnectionStream& stream = *currentStream;
    if (!stream.routed) {
      const bool slow = stream.connection.timedOut();
      refused_(slow ? RefusalReason::Timeout : RefusalReason::Headers);
      if (slow || stream.connection.exceededAllowance() || stream.head.isExcessive) {
        send(slow ? HttpReply{408, "the request is incomplete\n"}
                  : HttpReply{431, "the headers are too many or too long\n"},
             response);
        response.headers.erase("Content-Length");
        response.set_header("Content-Length", std::to_string(response.body.size()));
      }
    }
    response.headers.erase("Keep-Alive");
    stream.closing = shedding || response.status >= 400;
    if (stream.closing && !response.has_header("Connection")) response.set_header("Connection", "close");
    if (!stream.connection.timedOut()) stream.connection.setDeadline(limits_.request);
  }

  void serve(Connection& connection) {
    if (!connection.handshake(limits_.request)) {
      refused_(RefusalReason::Handshake);
      return;
    }
    ConnectionStream stream(connection);
    currentStream = &stream;
    bool closed = false;
    while (!closed && !stream.closing && connection.awaitRequest(limits_.idle)) {
      connection.setDeadline(limits_.request);
      connection.allow(kHeaderBytes);
      stream.routed = false;
      stream.head = {};
      if (!process_request(stream, "", 0, "", 0, false, closed, nullptr)) break;
    }
    currentStream = nullptr;
    if (stream.closing) connection.linger();
  }

  bool process_and_close_socket(socket_t socket) override {
    Connection connection(socket, tls_, stopping_);
    try {
      serve(connection);
    } catch (const std::bad_alloc&) {
      refused_(RefusalReason::Memory);
    } catch (const std::exception&) {
      refused_(RefusalReason::Headers);
    }
    return true;
  }

  SSL_CTX* tls_;
  HttpLimits limits_;
  std::vector<Route> routes_;
  std::function<void(RefusalReason)> refused_;
  std::atomic<std::size_t> bodyBytes_ = 0;
  int stopping_ = ::eventfd(0, EFD_CLOEXEC);
};

HttpServer::HttpServer(SSL_CTX* tls, HttpLimits limits, std::vector<Route> routes,
                       std::function<void(RefusalReason)> refused)
    : impl_(std::make_unique<Impl>(tls, limits, std::move(routes), std::move(refused))) {}

HttpServer::~HttpServer() = default;

int HttpServer::start(const std::string& host, int port) {
  const std::string address = host.empty() ? everyAddress() : host;
  int bound = port;
  if (port == 0) bound = impl_->bind_to_any_port(address);
  if (port == 0 ? bound <= 0 : !impl_->bind_to_port(address, port)) {
    throw std::system_error(errno != 0 ? errno : EADDRNOTAVAIL, std::generic_category(),
                            "cannot listen on " + host + ":" + std::to_string(port));
  }
  impl_->listener = std::thread([this] { impl_->listen_after_bind(); });
  impl_->wait_until_ready();
  return bound;
}

void HttpServer::shedConnections() { impl_->shedding = true; }
bool HttpServer::isListening() const { return impl_->is_running(); }
std::size_t HttpServer::openConnections() const { return impl_->open; }

}  // namespace podberth
