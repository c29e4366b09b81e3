#include "webhook/http/client.h"

#include "webhook/http/httplib_config.h"

namespace podberth {

namespace {

constexpr time_t kTimeoutSeconds = 5;

httplib::Request requestFor(const char* method, const std::string& path, const std::string& token) {
  httplib::Request request;
  request.method = method;
  request.path = path;
  request.set_header("Accept", "application/json");
  request.set_header("User-Agent", "podberth-webhook/" PODBERTH_VERSION);
  if (!token.empty()) request.set_header("Authorization", "Bearer " + token);
  return request;
}

HttpsAnswer answerOf(const httplib::Result& result) {
  constexpr std::size_t kLongestPause = 300;
  if (!result) throw std::runtime_error("no answer from the API server: " + httplib::to_string(result.error()));
  const std::size_t pause = std::min(result->get_header_value_u64("Retry-After"), kLongestPause);
  return {result->status, result->body, std::chrono::seconds(pause)};
}

}  // namespace

struct HttpsClient::Impl {
  std::unique_ptr<httplib::SSLClient> client;
};

HttpsClient::HttpsClient(const HttpsTarget& target) : impl_(std::make_unique<Impl>()) {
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
  // A watch has no end, and a page of a list can be large.
  client->set_payload_max_length(std::numeric_limits<std::size_t>::max());
  client->set_write_timeout(kTimeoutSeconds);
}

HttpsClient::~HttpsClient() = default;

HttpsAnswer HttpsClient::send(const char* method, const std::string& path, const std::string& token,
                              const std::string& body, const char* type) {
  httplib::Request request = requestFor(method, path, token);
  request.body = body;
  if (!body.empty()) request.set_header("Content-Type", type);
  impl_->client->set_read_timeout(kTimeoutSeconds);
  return answerOf(impl_->client->send(request));
}

HttpsAnswer HttpsClient::stream(const std::string& path, const std::string& token, std::chrono::seconds silence,
                                const std::function<bool(std::string_view)>& take) {
  constexpr std::size_t kLongestRefusal = 4096;
  httplib::Request request = requestFor("GET", path, token);
  bool accepted = false;
  bool enough = false;
  std::string refusal;
  const auto pass = [&](std::string_view bytes) {
    enough = !take(bytes);
    return !enough;
  };
  request.response_handler = [&](const httplib::Response& response) {
    accepted = response.status == 200;
    return !accepted || pass({});
  };
  request.content_receiver = [&](const char* bytes, std::size_t size, std::size_t /*offset*/, std::size_t /*total*/) {
    if (!accepted && refusal.size() < kLongestRefusal) refusal.append(bytes, size);
    return !accepted || pass({bytes, size});
  };
  impl_->client->set_read_timeout(silence);
  const httplib::Result result = impl_->client->send(request);
  if (enough) return {200};
  HttpsAnswer answer = answerOf(result);
  answer.body = std::move(refusal);
  return answer;
}

void HttpsClient::interrupt() { impl_->client->stop(); }

}  // namespace podberth
