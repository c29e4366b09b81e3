#include "webhook/admission/review_tree.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <array>
#include <mutex>

#include "rules/document/limits.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

using simdjson::dom::element;
using Type = simdjson::dom::element_type;

// The JSON size of an ordinary environment variable or mount, and 0 for anything else: it may hide a misplaced field.
std::size_t sizeIfOrdinary(element item) {
  static constexpr auto kKeys = std::to_array<std::string_view>({"name", "value", "mountPath", "readOnly", "subPath"});
  constexpr std::size_t kPunctuation = std::string_view(R"("":"",)").size();
  simdjson::dom::object members;
  if (item.get(members) != simdjson::SUCCESS) return 0;
  std::size_t size = 2;
  for (const auto [key, value] : members) {
    if (!contains(kKeys, key) || (!value.is_string() && !value.is_bool())) return 0;
    size += key.size() + kPunctuation + (value.is_string() ? value.get_string_length().value_unsafe() : 2);
  }
  return size;
}

// simdjson's tree, as ours. A review needs no positions, and this parser is ten times as fast as the linter's.
class TreeBuilder {
 public:
  explicit TreeBuilder(bool measuresManagedFields) : measuresManagedFields_(measuresManagedFields) {}

  void build(element from, Value& value, int depth) {
    if (++values_ > kMostReviewValues)
      throw BadReview(fmt::format("the review holds more than {} values", kMostReviewValues));
    switch (from.type()) {
      case Type::OBJECT: members(from.get_object().value_unsafe(), value, depth); break;
      case Type::ARRAY: items(from.get_array().value_unsafe(), value, depth); break;
      case Type::STRING:
        value.kind = Value::Kind::String;
        value.text.append(from.get_string().value_unsafe());
        break;
      case Type::INT64: value = from.get_int64().value_unsafe(); break;
      case Type::UINT64: value = from.get_uint64().value_unsafe(); break;
      case Type::DOUBLE: value = Value::number(from.get_double().value_unsafe()); break;
      case Type::BOOL: value = from.get_bool().value_unsafe(); break;
      default: break;
    }
  }

 private:
  void items(simdjson::dom::array from, Value& value, int depth) {
    value.kind = Value::Kind::List;
    value.children.reserve(std::min(from.size(), kMostReviewValues - values_));
    for (const element item : from) build(item, value.children.emplace_back(), depth + 1);
  }

  // No fix edits these lists, so it does not matter that their indexes shift.
  void unusualItems(simdjson::dom::array from, Value& value, int depth) {
    value.kind = Value::Kind::List;
    for (const element item : from) {
      const std::size_t size = sizeIfOrdinary(item);
      value.skippedBytes += static_cast<std::uint32_t>(size);
      if (size == 0) build(item, value.children.emplace_back(), depth + 1);
    }
  }

  void members(simdjson::dom::object from, Value& entry, int depth) {
    constexpr int kObjectMetadataDepth = 3;
    entry.kind = Value::Kind::Map;
    entry.children.reserve(std::min(from.size(), kMostReviewValues - values_));
    for (const auto [key, value] : from) {
      Value& member = entry.children.emplace_back();
      if (depth == kObjectMetadataDepth && key == "managedFields") {
        member.kind = Value::Kind::List;
        if (measuresManagedFields_) member.skippedBytes = static_cast<std::uint32_t>(simdjson::minify(value).size());
      } else if ((key == "env" || key == "volumeMounts") && value.is_array()) {
        unusualItems(value.get_array().value_unsafe(), member, depth + 1);
      } else {
        build(value, member, depth + 1);
      }
      member.key.append(key);
    }
    entry.dropRepeatedKeys();
  }

  bool measuresManagedFields_;
  std::size_t values_ = 0;
};

// A parser's buffers are many times the size of the text, and dear to get afresh. Those of a few are kept.
class SpareParsers {
 public:
  using Parser = std::unique_ptr<simdjson::dom::parser>;

  Parser take() {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty()) return std::make_unique<simdjson::dom::parser>();
    Parser parser = std::move(spare_.back());
    spare_.pop_back();
    return parser;
  }

  void giveBack(Parser parser) {
    constexpr std::size_t kMostKept = 4;
    constexpr std::size_t kLargestKept = std::size_t{512} * 1024;
    const std::scoped_lock lock(mutex_);
    if (spare_.size() < kMostKept && parser->capacity() <= kLargestKept) spare_.push_back(std::move(parser));
  }

 private:
  std::mutex mutex_;
  std::vector<Parser> spare_;
};

}  // namespace

Value parseReviewTree(const std::string& body) {
  // Below this, managedFields cannot make an object too large.
  constexpr std::size_t kWorthMeasuring = std::size_t{32} * 1024;
  constexpr std::size_t kEnvelopeDepth = 3;
  static SpareParsers spare;
  SpareParsers::Parser parser = spare.take();
  element root;
  simdjson::error_code error = simdjson::SUCCESS;
  if (parser->capacity() <= body.size()) error = parser->allocate(body.size() + 1, limits::kDepth + kEnvelopeDepth);
  if (error == simdjson::SUCCESS) error = parser->parse(body).get(root);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) throw BadReview(fmt::format("values nest deeper than {} levels", limits::kDepth));
  if (error != simdjson::SUCCESS)
    throw BadReview(std::string("the body is not JSON: ") + simdjson::error_message(error));
  Value tree;
  TreeBuilder(body.size() >= kWorthMeasuring).build(root, tree, 0);
  spare.giveBack(std::move(parser));
  return tree;
}

}  // namespace podberth
