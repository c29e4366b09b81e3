#pragma once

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

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace podberth
