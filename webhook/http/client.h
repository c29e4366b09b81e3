#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace podberth {

// All certificates and keys are PEM.
struct HttpsTarget {
  std::string host;
  int port = 443;
  std::string authorities;
  std::string clientCertificate;
  std::string clientKey;
};

struct HttpsAnswer {
  int status = 0;
  std::string body;
  std::chrono::seconds retryAfter{0};
};

class HttpsClient {
 public:
  explicit HttpsClient(const HttpsTarget& target);
  ~HttpsClient();
  HttpsClient(const HttpsClient&) = delete;
  HttpsClient& operator=(const HttpsClient&) = delete;

  // Throws std::runtime_error if no answer comes.
  HttpsAnswer send(const char* method, const std::string& path, const std::string& token, const std::string& body,
                   const char* type);

  // On a 200, calls `take` with no bytes and then with each piece of the body, until it returns false or the body ends.
  // Throws like `send`, and also if nothing arrives for `silence`.
  HttpsAnswer stream(const std::string& path, const std::string& token, std::chrono::seconds silence,
                     const std::function<bool(std::string_view)>& take);
  // Aborts a call that is in progress on another thread.
  void interrupt();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace podberth
