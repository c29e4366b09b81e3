#include "webhook/kube/api.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "rules/document/base64.h"
#include "rules/document/parse.h"
#include "rules/document/text.h"
#include "rules/document/write.h"
#include "webhook/files.h"

namespace podberth {
namespace {

constexpr const char* kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/";

std::string fromEnvironment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

const Value& namedEntry(const Value& config, const std::string& kind, const std::string& name) {
  for (const Value& entry : config[kind + "s"].items()) {
    if (entry["name"].text == name) return entry[kind];
  }
  return Value::null();
}

}  // namespace

std::pair<std::string, int> splitHostAndPort(std::string_view address, std::optional<int> defaultPort) {
  const std::size_t colon = address.ends_with(']') ? std::string_view::npos : address.rfind(':');
  const std::int64_t port =
      colon == std::string_view::npos ? defaultPort.value_or(-1) : parseInteger(address.substr(colon + 1)).value_or(-1);
  if (port < 0 || port > 65535)
    throw InputError({}, fmt::format("{} is no HOST:PORT", inQuotes(address)), "write it as 0.0.0.0:10250");
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), static_cast<int>(port)};
}

KubeApi::KubeApi(std::string kubeconfig) {
  if (kubeconfig.empty()) kubeconfig = split(fromEnvironment("KUBECONFIG"), ':').front();
  const std::string usual = fromEnvironment("HOME") + "/.kube/config";
  std::error_code error;
  if (kubeconfig.empty() && fromEnvironment("KUBERNETES_SERVICE_HOST").empty() && std::filesystem::exists(usual, error))
    kubeconfig = usual;
  client_ = std::make_unique<HttpsClient>(kubeconfig.empty() ? fromServiceAccount() : fromKubeconfig(kubeconfig));
}

HttpsTarget KubeApi::fromServiceAccount() {
  const std::string host = fromEnvironment("KUBERNETES_SERVICE_HOST");
  if (host.empty()) throw InputError({}, "this is not running in a cluster", "pass --kubeconfig, or set KUBECONFIG");
  const std::string folder = kServiceAccount;
  tokenFile_ = folder + "token";
  namespace_ = trim(readWholeFile(folder + "namespace"));
  return {host, static_cast<int>(parseInteger(fromEnvironment("KUBERNETES_SERVICE_PORT")).value_or(443)),
          readWholeFile(folder + "ca.crt")};
}

HttpsTarget KubeApi::fromKubeconfig(const std::string& path) {
  const auto fault = [&](const std::string& what, std::string help = {}) {
    return InputError(Location::ofFile(path), what, std::move(help));
  };
  const Value config = parseChunk(Chunk::whole(makeSource(path, readWholeFile(path))));
  const Value& context = namedEntry(config, "context", config["current-context"].text);
  const Value& cluster = namedEntry(config, "cluster", context["cluster"].text);
  const Value& user = namedEntry(config, "user", context["user"].text);
  constexpr std::string_view kScheme = "https://";
  std::string_view server = cluster["server"].text;
  if (server.ends_with('/')) server.remove_suffix(1);
  if (!server.starts_with(kScheme) || mentions(server.substr(kScheme.size()), "/"))
    throw fault("the current context has no server of the form https://HOST:PORT");
  if (user.has("exec") || user.has("auth-provider"))
    throw fault("credential plugins are not run",
                "run this in a podberth pod with `kubectl exec`, or use a token from `kubectl create token`");

  const auto beside = [&](const std::string& file) {
    return file.empty() || file.starts_with('/') ? file : path.substr(0, path.rfind('/') + 1) + file;
  };
  const auto pem = [&](const Value& holder, const std::string& key) {
    return holder[key].text.empty() ? fromBase64(holder[key + "-data"].text).value_or("")
                                    : readWholeFile(beside(holder[key].text));
  };
  namespace_ = context["namespace"].text;
  token_ = user["token"].text;
  tokenFile_ = beside(user["tokenFile"].text);
  auto [host, port] = splitHostAndPort(server.substr(kScheme.size()), 443);
  return {std::move(host), port, pem(cluster, "certificate-authority"), pem(user, "client-certificate"),
          pem(user, "client-key")};
}

KubeApi::Answer KubeApi::call(const char* method, const std::string& path, const Value& body, const char* type) {
  const std::string token = tokenFile_.empty() ? token_ : std::string(trim(readWholeFile(tokenFile_)));
  const HttpsAnswer raw = client_->send(method, path, token, body.isNull() ? "" : toJson(body), type);
  Answer answer{raw.status, looksLikeJson(raw.body) ? parseJson(raw.body) : Value()};
  if (raw.status / 100 == 2 || raw.status == 404 || raw.status == 409) return answer;
  throw std::runtime_error(
      fmt::format("{} {} failed with {}: {}", method, path, raw.status, prefix(answer.body["message"].text, 300)));
}

}  // namespace podberth
