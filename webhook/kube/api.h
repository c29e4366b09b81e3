#pragma once

#include <memory>
#include <string>

#include "rules/document/value.h"
#include "webhook/http/client.h"

namespace podberth {

// The little of the Kubernetes API that certificates need. It is never called while a request waits.
class KubeApi {
 public:
  struct Answer {
    int status = 0;
    Value body;
  };

  // From `kubeconfig`, else $KUBECONFIG, else the pod's ServiceAccount. Throws InputError.
  explicit KubeApi(std::string kubeconfig);

  // The context's or the pod's; may be empty.
  const std::string& defaultNamespace() const { return namespace_; }
  // Returns success, 404 and 409. Any other answer is thrown as std::runtime_error.
  Answer call(const char* method, const std::string& path, const Value& body = {},
              const char* type = "application/json");

 private:
  HttpsTarget fromKubeconfig(const std::string& path);
  HttpsTarget fromServiceAccount();

  std::string namespace_;
  std::string token_;
  std::string tokenFile_;  // read for every call, since the kubelet rotates it
  std::unique_ptr<HttpsClient> client_;
};

// "host:port" or "[::1]:port". Throws InputError if the port is missing and there is no default.
std::pair<std::string, int> splitHostAndPort(std::string_view address, std::optional<int> defaultPort);

}  // namespace podberth
