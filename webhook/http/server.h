#pragma once

#include <openssl/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace podberth {

struct HttpLimits {
  std::size_t bodyBytes = std::size_t{7} << 20U;  // two objects of 3 MiB, and the envelope
  std::size_t connections = 1024;
  std::chrono::milliseconds request{10'000};
  // Longer than the API server's 90 s, so that it is the one to close and never writes into a closing connection.
  std::chrono::milliseconds idle{100'000};
};

enum class RefusalReason : std::uint8_t {
  Connections,
  Handshake,
  Timeout,
  Headers,
  Body,
  Memory,
  Encoding,
  ClientCertificate,
  Route
};
inline constexpr std::size_t kRefusalReasons = 9;

struct HttpReply {
  int status = 200;
  std::string body;
  const char* type = "text/plain; charset=utf-8";
};

struct HttpCall {
  const std::string& body;
  std::chrono::steady_clock::time_point deadline;  // from `?timeout=10s`
  int socket;

  // Whether the client has given up on it, or left.
  bool isAbandoned() const;
};

struct Route {
  std::string path;
  bool post = false;
  bool needsClientCertificate = false;
  std::function<HttpReply(const HttpCall& call)> handle;
};

// HTTP/1.1 over TLS, with a thread for each connection: the API server keeps many open, and a pool would fill with
// them.
class HttpServer {
 public:
  HttpServer(SSL_CTX* tls, HttpLimits limits, std::vector<Route> routes, std::function<void(RefusalReason)> refused);
  // Stops listening, closes idle connections, and waits for the requests in progress.
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  // Serves in the background, and returns the port, which matters if 0 was asked for. Throws if it cannot listen.
  int start(const std::string& host, int port);
  // From now on every reply says `Connection: close`.
  void shedConnections();
  bool isListening() const;
  std::size_t openConnections() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace podberth
