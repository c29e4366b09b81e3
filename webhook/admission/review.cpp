#include "webhook/admission/review.h"

#include "rules/document/text.h"

namespace podberth {
namespace {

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
