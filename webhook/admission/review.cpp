#include "webhook/admission/review.h"

#include <fmt/format.h>
#include <simdjson.h>

#include "rules/document/limits.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

using simdjson::dom::element;
using Type = simdjson::dom::element_type;

// simdjson's tree, as ours. A review needs no positions, and this parser is ten times as fast as the linter's.
class TreeBuilder {
 public:
  explicit TreeBuilder(bool measuresSkipped) : measuresSkipped_(measuresSkipped) {}

  void build(element from, Node& node, int depth) {
    if (++values_ > kMostReviewValues)
      throw BadReview(fmt::format("the review holds more than {} values", kMostReviewValues));
    switch (from.type()) {
      case Type::OBJECT: members(from.get_object().value_unsafe(), node, depth); break;
      case Type::ARRAY: items(from.get_array().value_unsafe(), node, depth); break;
      case Type::STRING:
        node.kind = Node::Kind::String;
        node.text = from.get_string().value_unsafe();
        break;
      case Type::INT64: node = from.get_int64().value_unsafe(); break;
      case Type::UINT64: node = from.get_uint64().value_unsafe(); break;
      case Type::DOUBLE: node = Node::number(from.get_double().value_unsafe()); break;
      case Type::BOOL: node = from.get_bool().value_unsafe(); break;
      default: break;
    }
  }

 private:
  void items(simdjson::dom::array from, Node& node, int depth) {
    node.kind = Node::Kind::List;
    node.children.reserve(std::min(from.size(), kMostReviewValues - values_));
    for (const element item : from) build(item, node.children.emplace_back(), depth + 1);
  }

  void members(simdjson::dom::object from, Node& node, int depth) {
    constexpr int kObjectMetadataDepth = 3;
    node.kind = Node::Kind::Map;
    node.children.reserve(std::min(from.size(), kMostReviewValues - values_));
    for (const auto [key, value] : from) {
      Node& member = node.children.emplace_back();
      if (depth == kObjectMetadataDepth && key == "managedFields") {
        member.kind = Node::Kind::List;
        if (measuresSkipped_) member.skippedBytes = static_cast<std::uint32_t>(simdjson::minify(value).size());
      } else {
        build(value, member, depth + 1);
      }
      member.key = key;
    }
    node.dropRepeatedKeys();
  }

  bool measuresSkipped_;
  std::size_t values_ = 0;
};

Node parseBody(const std::string& body) {
  // Below this, managedFields cannot make an object too large.
  constexpr std::size_t kWorthMeasuring = std::size_t{32} * 1024;
  constexpr std::size_t kEnvelopeDepth = 3;
  simdjson::dom::parser parser;
  element root;
  simdjson::error_code error = parser.allocate(std::max<std::size_t>(body.size(), 1), limits::kDepth + kEnvelopeDepth);
  if (error == simdjson::SUCCESS) error = parser.parse(body).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) throw BadReview(fmt::format("values nest deeper than {} levels", limits::kDepth));
  if (error != simdjson::SUCCESS)
    throw BadReview(std::string("the body is not JSON: ") + simdjson::error_message(error));
  Node tree;
  TreeBuilder(body.size() >= kWorthMeasuring).build(root, tree, 0);
  return tree;
}

bool isControlPlane(const Node& user) {
  const std::string& name = user["username"].text;
  return name.empty() || name == "system:kube-controller-manager" ||
         name.starts_with("system:serviceaccount:kube-system:") || contains(user["groups"].strings(), "system:masters");
}

}  // namespace

Review Review::parse(const std::string& body) {
  Node root = parseBody(body);
  if (root["apiVersion"].text != "admission.k8s.io/v1" || root["kind"].text != "AdmissionReview")
    throw BadReview("the body is no admission.k8s.io/v1 AdmissionReview");
  Node* request = root.find("request");
  if (request == nullptr || !(*request)["uid"].isString() || (*request)["uid"].text.empty())
    throw BadReview("the review has no request with a uid");
  const Node& in = *request;
  const Node& type = in["kind"];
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
  if (Node* object = request->find("object")) review.object = std::move(*object);
  if (Node* old = request->find("oldObject")) review.oldObject = std::move(*old);

  const Node& metadata = review.object["metadata"];
  if (review.kind.empty()) review.kind = review.object["kind"].text;
  if (review.name.empty()) review.name = metadata[metadata["name"].text.empty() ? "generateName" : "name"].text;
  return review;
}

}  // namespace podberth
