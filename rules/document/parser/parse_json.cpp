#include <nlohmann/json.hpp>

#include "rules/document/limits.h"
#include "rules/document/parser/parse.h"
#include "rules/document/text.h"

namespace podberth {
namespace {

// Builds the tree from nlohmann's SAX events. They carry no positions, but each stands for the next token of text
// that has just been found valid, so a cursor can keep pace.
class JsonReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonReader(std::string_view text, const SkipFilter& skip)
      : text_(text), skip_(skip), cursor_(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

  Value root;

  bool null() override { return scalar(Value()); }
  bool boolean(bool value) override { return scalar(value); }
  bool number_integer(std::int64_t value) override { return scalar(value); }
  bool number_unsigned(std::uint64_t value) override { return scalar(value); }
  bool number_float(double value, const std::string& /*text*/) override { return scalar(Value::number(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool string(std::string& value) override { return scalar(skipping_ > 0 ? Value() : Value(value)); }
  bool start_object(std::size_t /*size*/) override { return open(Value::Kind::Map); }
  bool start_array(std::size_t /*size*/) override { return open(Value::Kind::List); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    keySpan_ = token();
    if (skipping_ == 0) key_ = name;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    // Keep the diagnosis, and drop the text that it quotes.
    std::string_view why = error.what();
    const std::size_t dash = why.find(" - ");
    why = dash == std::string_view::npos ? "a number is out of range" : why.substr(dash + 3);
    why = why.substr(0, why.find("; last read"));
    throw SyntaxError(position > 0 ? position - 1 : 0, "invalid JSON: " + std::string(why));
  }

 private:
  Span token() {
    const auto between = [](char c) { return c <= ' ' || c == ',' || c == ':'; };
    while (between(text_[cursor_])) ++cursor_;
    const std::size_t begin = cursor_++;
    const char first = text_[begin];
    if (first == '"') {
      while (text_[cursor_] != '"') cursor_ += text_[cursor_] == '\\' ? 2U : 1U;
      ++cursor_;
    } else if (first != '{' && first != '}' && first != '[' && first != ']') {
      cursor_ = std::min(text_.find_first_of(",]} \t\r\n", begin), text_.size());
    }
    if (skipping_ > 0) open_.back()->skippedBytes += static_cast<std::uint32_t>(cursor_ - begin) + 1;
    return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(cursor_)};
  }

  Value& add(Value&& value, Span span) {
    if (++values_ > limits::kValues) throw SyntaxError::tooManyValues(span.begin);
    value.span = span;
    if (open_.empty()) return root = std::move(value);
    if (open_.back()->isMap()) {
      value.key = std::move(key_);
      value.keySpan = keySpan_;
    }
    return open_.back()->children.emplace_back(std::move(value));
  }

  bool scalar(Value&& value) {
    const Span span = token();
    if (value.isString()) value.style = Value::Style::DoubleQuoted;
    if (skipping_ == 0) add(std::move(value), span);
    return true;
  }

  bool open(Value::Kind kind) {
    const Span span = token();
    const int depth = static_cast<int>(open_.size());
    if (depth + skipping_ > limits::kDepth) throw SyntaxError::tooDeep(span.begin);
    if (skipping_ > 0) {
      ++skipping_;
      return true;
    }
    if (skip_ && depth > 0 && depth <= kSkipDepth && open_.back()->isMap() && skip_(*open_.back(), key_, depth))
      skipping_ = 1;
    Value value;
    value.kind = kind;
    value.style = Value::Style::Flow;
    open_.push_back(&add(std::move(value), span));
    return true;
  }

  bool close() {
    const Span span = token();
    if (skipping_ > 0) --skipping_;
    if (skipping_ > 0) return true;
    open_.back()->span.end = span.end;
    if (open_.back()->isMap()) open_.back()->dropRepeatedKeys();
    open_.pop_back();
    return true;
  }

  std::string_view text_;
  const SkipFilter& skip_;
  std::size_t cursor_;
  std::vector<Value*> open_;
  std::string key_;
  Span keySpan_;
  int skipping_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

Value parseJson(std::string_view text, const SkipFilter& skip) {
  // nlohmann takes a NUL for the end of the text, and would drop what follows it.
  const std::size_t nul = text.find('\0');
  if (nul != std::string_view::npos) throw SyntaxError(nul, "the text holds a control character");
  JsonReader reader(text, skip);
  nlohmann::json::sax_parse(text.begin(), text.end(), &reader);
  return std::move(reader.root);
}

}  // namespace podberth
