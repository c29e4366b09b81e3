#include "webhook/kube/secret_store.h"

#include <fmt/format.h>

#include "rules/document/encoding.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr std::string_view kSettledAnnotation = "podberth.io/settled-since";

Value patchStep(const std::string& path, Value value) {
  return Value::map({{"op", "add"}, {"path", path}, {"value", std::move(value)}});
}

}  // namespace

SecretStore::SecretStore(KubeApi& api, const std::string& inNamespace, std::string secret,
                         const std::string& configuration)
    : api_(api), secrets_("/api/v1/namespaces/" + inNamespace + "/secrets"), name_(std::move(secret)) {
  if (configuration.empty()) return;
  for (const char* kind : {"mutating", "validating"}) {
    configurations_.push_back(
        {fmt::format("/apis/admissionregistration.k8s.io/v1/{}webhookconfigurations/{}", kind, configuration)});
  }
}

certs::Material SecretStore::read() {
  // Read before the Secret, so that a bundle is never published over a newer one: that would conflict.
  for (Configuration& configuration : configurations_) {
    try {
      configuration.seen = api_.call("GET", configuration.path);
      configuration.failure.clear();
    } catch (const std::runtime_error& error) {
      configuration.failure = error.what();
    }
  }
  const KubeApi::Answer answer = api_.call("GET", secrets_ + "/" + name_);
  version_.reset();
  if (answer.status == 404) return {};
  const Value& metadata = answer.body["metadata"];
  version_ = metadata["resourceVersion"].text;
  const auto entry = [&](const char* key) { return fromBase64(answer.body["data"][key].text).value_or(""); };
  certs::Material material{entry("ca.crt"), entry("ca.key"), entry("tls.crt"), entry("tls.key")};
  if (const auto since = metadata["annotations"][kSettledAnnotation].integer())
    material.settledSince = certs::Time(certs::Duration(*since));
  return material;
}

bool SecretStore::write(const certs::Material& material) {
  Value metadata = Value::map({{"name", name_}});
  const Value data = Value::map({{"ca.crt", toBase64(material.bundle)},
                                 {"ca.key", toBase64(material.authorityKey)},
                                 {"tls.crt", toBase64(material.certificate)},
                                 {"tls.key", toBase64(material.key)}});
  if (!version_) {
    const int status = api_.call("POST", secrets_,
                                 Value::map({{"apiVersion", "v1"},
                                             {"kind", "Secret"},
                                             {"type", "kubernetes.io/tls"},
                                             {"metadata", metadata},
                                             {"data", data}}))
                           .status;
    if (status == 404) throw std::runtime_error("the namespace for Secret " + name_ + " does not exist");
    return status != 409;
  }
  const Value since =
      material.settledSince ? Value(std::to_string(material.settledSince->time_since_epoch().count())) : Value();
  metadata.set("resourceVersion", version_);
  metadata.set("annotations", Value::map({{kSettledAnnotation, since}}));
  return api_.call("PATCH", secrets_ + "/" + name_, Value::map({{"metadata", metadata}, {"data", data}}),
                   "application/merge-patch+json")
                 .status /
             100 ==
         2;
}

certs::Store::Published SecretStore::publish(const std::string& bundle) {
  const std::string encoded = toBase64(bundle);
  missing_.clear();
  for (const Configuration& configuration : configurations_) {
    if (!configuration.failure.empty()) throw std::runtime_error(configuration.failure);
    if (configuration.seen.status == 404) missing_.push_back(configuration.path);
    Value patch = Value::list();
    const auto webhooks = configuration.seen.body["webhooks"].items();
    for (std::size_t i = 0; i < webhooks.size(); ++i) {
      if (webhooks[i]["clientConfig"]["caBundle"].text != encoded)
        patch.append(patchStep(fmt::format("/webhooks/{}/clientConfig/caBundle", i), encoded));
    }
    if (patch.isEmpty()) continue;
    patch.append(patchStep("/metadata/resourceVersion", configuration.seen.body["metadata"]["resourceVersion"]));
    if (api_.call("PATCH", configuration.path, patch, "application/json-patch+json").status / 100 != 2)
      return Published::Conflict;
  }
  // One of the two may have been deleted on purpose, which must not stop renewal.
  return !missing_.empty() && missing_.size() == configurations_.size() ? Published::NotEverywhere
                                                                        : Published::Everywhere;
}

}  // namespace podberth
