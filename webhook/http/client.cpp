#include "webhook/http/client.h"

#include "webhook/http/httplib_config.h"

namespace podberth {

struct HttpsClient::Impl {
  std::unique_ptr<httplib::SSLClient> client;
};

HttpsClient::HttpsClient(const HttpsTarget& target) : impl_(std::make_unique<Impl>()) {
  constexpr time_t kTimeoutSeconds = 5;
  const httplib::SSLClient::PemMemory identity{target.clientCertificate.data(), target.clientCertificate.size(),
                                               target.clientKey.data(), target.clientKey.size(), nullptr};
  auto& client = impl_->client;
  client = target.clientCertificate.empty() ? std::make_unique<httplib::SSLClient>(target.host, target.port)
                                            : std::make_unique<httplib::SSLClient>(target.host, target.port, identity);
  if (!client->is_valid()) throw std::runtime_error("the client certificate for the API server is unusable");
  if (!target.authorities.empty()) client->load_ca_cert_store(target.authorities.data(), target.authorities.size());
  client->set_keep_alive(true);
  client->set_tcp_nodelay(true);
  client->set_connection_timeout(kTimeoutSeconds);
  client->set_read_timeout(kTimeoutSeconds);
  client->set_write_timeout(kTimeoutSeconds);
}

HttpsClient::~HttpsClient() = default;

HttpsAnswer HttpsClient::send(const char* method, const std::string& path, const std::string& token,
                              const std::string& body, const char* type) {
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.body = body;
  request.set_header("Accept", "application/json");
  request.set_header("User-Agent", "podberth-webhook/" PODBERTH_VERSION);
  if (!token.empty()) request.set_header("Authorization", "Bearer " + token);
  if (!body.empty()) request.set_header("Content-Type", type);
  const httplib::Result result = impl_->client->send(request);
  if (!result) throw std::runtime_error("no answer from the API server: " + httplib::to_string(result.error()));
  return {result->status, result->body};
}

}  // namespace podberth
