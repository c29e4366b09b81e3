#include "webhook/admission/review.h"

#include "rules/document/limits.h"
#include "rules/document/quick_json.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

// Less the bulk that no rule reads, of which only the size is kept.
Value parseReviewTree(const std::string& body) {
  // An object can have 3 MiB, and a review holds two. Those have about half as many values as this.
  constexpr std::size_t kMostValues = 600'000;
  // Below this, managedFields cannot make an object too large.
  constexpr std::size_t kWorthMeasuring = std::size_t{32} * 1024;
  constexpr int kEnvelopeDepth = 3;
  const auto isManagedFields = [](const Value& /*parent*/, std::string_view key, int depth) {
    return depth == kEnvelopeDepth + 1 && key == "managedFields";
  };
  try {
    return parseJsonQuickly(body, isManagedFields,
                            {kMostValues, limits::kDepth + kEnvelopeDepth, body.size() >= kWorthMeasuring})
        .value();
  } catch (const SyntaxError& error) {
    const bool tooLarge = error.cause == SyntaxError::Cause::OverLimit;
    throw BadReview(std::string(tooLarge ? "the review is refused: " : "the body is not JSON: ") + error.what());
  }
}

bool isControlPlane(const Value& user) {
  const std::string& name = user["username"].text;
  return name.empty() || name == "system:kube-controller-manager" ||
         name.starts_with("system:serviceaccount:kube-system:") || contains(user["groups"].strings(), "system:masters");
}

}  // namespace

Review Review::parse(const std::string& body) {
  Value root = parseReviewTree(body);
  if (root["apiVersion"].text != "admission.k8s.io/v1" || root["kind"].text != "AdmissionReview")
    throw BadReview("the body is no admission.k8s.io/v1 AdmissionReview");
  Value* request = root.find("request");
  if (request == nullptr || !(*request)["uid"].isString() || (*request)["uid"].text.empty())
    throw BadReview("the review has no request with a uid");
  const Value& in = *request;
  const Value& type = in["kind"];
  Review review{.uid = in["uid"].text,
                .operation = in["operation"].text,
                .kind = type["kind"].text,
                .subResource = in["subResource"].text,
                .inNamespace = in["namespace"].text,
                .name = in["name"].text,
                .fromControlPlane = isControlPlane(in["userInfo"])};
  review.apiVersion = (type["group"].text.empty() ? "" : type["group"].text + "/") + type["version"].text;
  const bool writes = review.operation == "CREATE" || review.operation == "UPDATE";
  if (!writes && review.operation != "DELETE" && review.operation != "CONNECT")
    throw BadReview("the request has no operation that Kubernetes knows");
  if (writes && !in["object"].isMap()) throw BadReview("the request has no object");
  if (Value* object = request->find("object")) review.object = std::move(*object);
  if (Value* old = request->find("oldObject")) review.oldObject = std::move(*old);

  const Value& metadata = review.object["metadata"];
  if (review.kind.empty()) review.kind = review.object["kind"].text;
  if (review.name.empty()) review.name = metadata[metadata["name"].text.empty() ? "generateName" : "name"].text;
  return review;
}

}  // namespace podberth
