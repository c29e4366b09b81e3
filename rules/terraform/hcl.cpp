#include "rules/terraform/hcl.h"

#include <cctype>
#include <tuple>
#include <utility>

#include "rules/document/limits.h"
#include "rules/document/parser/parse.h"
#include "rules/document/text.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

class HclReader {
 public:
  explicit HclReader(std::string_view text, const char* language = "tfvars") : text_(text), language_(language) {}

  bool startsWithAssignment() {
    skipSpace(true);
    const bool named = !word().empty();
    skipSpace(false);
    return named && peek() == '=';
  }

  Value members(char close, int depth) {
    Value map = Value::map();
    std::vector<Value> computed;
    for (const std::size_t opened = at_; next(close, opened);) {
      const std::uint32_t begin = offset();
      Value key = peek() == '"' || peek() == '(' ? literal(depth + 1) : Value(word());
      const Span keySpan{begin, offset()};
      if (keySpan.end == begin || (close != '}' && isExpression(key)))
        return close == '}' ? skipRest(opened, depth) : throw fault("expected a variable's name");
      skipSpace(false);
      if (peek() != '=' && peek() != ':')
        return close == '}' && (key.text == "for" || language_ != "tfvars") ? skipRest(opened, depth)
                                                                            : throw fault("expected = after the name");
      ++at_;
      Value member = value(depth + 1);
      member.keySpan = keySpan;
      if (isExpression(key)) {
        computed.push_back(std::move(key));
        computed.push_back(std::move(member));
      } else {
        map.children.emplace_back(std::move(member)).key = key.text;
      }
    }
    map.dropRepeatedKeys();
    if (computed.empty()) return map;
    return expression(hcl::kCall, {"merge", std::move(map), expression(hcl::kObject, std::move(computed))});
  }

  Value body(char close, int depth, Value labels = Value::list()) {
    if (depth > limits::kDepth) throw SyntaxError::tooDeep(at_);
    Value block = Value::map({{kBlockLabels, std::move(labels)}});
    block.style = Value::Style::Block;
    for (const std::size_t opened = at_; next(close, opened);) {
      const std::uint32_t begin = offset();
      const std::string_view name = word();
      if (name.empty()) throw fault("expected an argument or a block");
      const Span keySpan{begin, offset()};
      Value own = Value::list();
      for (skipSpace(false); peek() != '=' && peek() != '{'; skipSpace(false)) {
        const std::size_t before = at_;
        own.append(peek() == '"' ? quotedString(depth + 1) : Value(word()));
        if (at_ == before) throw fault("expected = or { after the name");
      }
      const bool isBlock = text_[at_++] == '{';
      Value& member = block.children.emplace_back(isBlock ? body('}', depth + 1, std::move(own)) : value(depth + 1));
      if (isBlock) member.span = {begin, offset()};
      member.key = name;
      member.keySpan = keySpan;
    }
    return block;
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  bool ahead(std::string_view text) const { return text_.substr(at_).starts_with(text); }
  std::uint32_t offset() const { return static_cast<std::uint32_t>(at_); }
  SyntaxError faultAt(std::size_t at, const std::string& what) const {
    return {at, "invalid " + language_ + ": " + what};
  }
  SyntaxError fault(const std::string& what) const { return faultAt(at_, what); }
  void skipTo(std::string_view end, std::size_t extra) {
    at_ = std::min(std::min(text_.find(end, at_), text_.size()) + extra, text_.size());
  }

  void skipSpace(bool lineEnds) {
    while (true) {
      if (peek() == '#' || ahead("//")) {
        skipTo("\n", 0);
      } else if (ahead("/*")) {
        skipTo("*/", 2);
      } else if (peek() == ' ' || peek() == '\t' || peek() == '\r' || (lineEnds && peek() == '\n')) {
        ++at_;
      } else {
        return;
      }
    }
  }

  // Moves to the next entry of a collection; false at its end.
  bool next(char close, std::size_t opened) {
    skipSpace(true);
    if (peek() == ',') ++at_;
    skipSpace(true);
    if (at_ == text_.size()) return close == '\0' ? false : throw faultAt(opened - 1, "this bracket is never closed");
    if (peek() != close || close == '\0') return true;
    ++at_;
    return false;
  }

  std::string_view word() {
    const std::size_t begin = at_;
    while (std::isalnum(static_cast<unsigned char>(peek())) != 0 || peek() == '_' || peek() == '-' || peek() == '.')
      ++at_;
    return text_.substr(begin, at_ - begin);
  }

  Value quotedString(int depth) {
    if (depth > limits::kDepth) throw SyntaxError::tooDeep(at_);
    const std::size_t opened = at_++;
    std::vector<Value> parts{""};
    while (peek() != '"') {
      if (at_ >= text_.size() || peek() == '\n') throw faultAt(opened, "this quote is never closed");
      if (ahead("$${") || ahead("%%{")) {
        parts.back().text += text_.substr(at_ + 1, 2);
        at_ += 3;
      } else if (ahead("${") || ahead("%{")) {
        const bool isDirective = peek() == '%';
        at_ += 2;
        parts.push_back(isDirective ? skipRest(at_, depth) : enclosed('}', depth + 1));
        parts.emplace_back("");
      } else {
        // Only \" and \\ can be part of a label or a taint; other escapes stay as written, and fail as such.
        if (ahead("\\\"") || ahead("\\\\")) ++at_;
        parts.back().text += text_[at_++];
      }
    }
    ++at_;
    return parts.size() == 1 ? std::move(parts.front()) : expression(hcl::kJoin, std::move(parts));
  }

  // One expression up to a closing bracket, which may span lines.
  Value enclosed(char close, int depth) {
    const std::size_t opened = at_;
    skipSpace(true);
    if (endsValue()) return skipRest(opened, depth);
    Value inner = value(depth);
    skipSpace(true);
    if (peek() != close) return skipRest(opened, depth);
    ++at_;
    return inner;
  }

  Value heredoc() {
    const std::size_t opened = at_;
    at_ += ahead("<<-") ? 3U : 2U;
    const std::string_view marker = word();
    skipTo("\n", 1);
    for (const std::size_t begin = at_; at_ < text_.size(); skipTo("\n", 1)) {
      const std::size_t line = at_;
      skipTo("\n", 0);
      if (trim(text_.substr(line, at_ - line)) != marker) continue;
      const std::string_view content = text_.substr(begin, line - begin);
      return mentions(content, "${") || mentions(content, "%{") ? expression() : Value(content);
    }
    throw faultAt(opened, "this heredoc is never closed");
  }

  // Skips to the end of an expression: a comma, a line end or a closing bracket outside its own brackets. Inside a
  // bracket, it skips to just past the one that closes it.
  void skipExpression(std::size_t nesting, std::size_t opened, int depth) {
    const bool isInside = nesting > 0;
    for (skipSpace(false); nesting > 0 || !endsValue(); skipSpace(false)) {
      if (at_ == text_.size()) throw faultAt(opened, "this bracket is never closed");
      if (peek() == '"' || ahead("<<")) {
        std::ignore = peek() == '"' ? quotedString(depth + 1) : heredoc();
        continue;
      }
      if (contains(std::string_view("([{"), peek())) ++nesting;
      if (contains(std::string_view(")]}"), peek()) && nesting > 0) --nesting;
      ++at_;
      if (isInside && nesting == 0) return;
    }
  }

  Value skipRest(std::size_t opened, int depth) {
    skipExpression(1, opened - 1, depth);
    return expression();
  }

  bool endsValue() const { return at_ == text_.size() || contains(std::string_view(",])}\n"), peek()); }

  Value items(char close, int depth) {
    Value list = Value::list();
    for (const std::size_t opened = at_; next(close, opened);) {
      if (ahead("for ") || ahead("for\n")) return skipRest(opened, depth);
      list.children.push_back(value(depth + 1));
      skipSpace(true);
      if (peek() != ',' && peek() != close) return skipRest(opened, depth);
    }
    return list;
  }

  Value literal(int depth) {
    if (peek() == '"') return quotedString(depth);
    if (ahead("<<")) return heredoc();
    if (peek() == '{' || peek() == '[') return text_[at_++] == '{' ? members('}', depth) : items(']', depth);
    if (peek() == '(') {
      ++at_;
      return enclosed(')', depth + 1);
    }
    const std::string_view name = word();
    if (name == "true" || name == "false") return name == "true";
    if (name == "null") return {};
    if (const auto whole = parseInteger(name)) return *whole;
    const auto number = resolvePlain(name);
    if (number && number->kind == Value::Kind::Number && !number->text.empty()) return *number;
    if (peek() != '(') return reference(name, depth);
    ++at_;
    Value arguments = items(')', depth);
    if (!arguments.isList()) return arguments;
    arguments.children.insert(arguments.children.begin(), name);
    return expression(hcl::kCall, std::move(arguments.children));
  }

  // var.pools["a"].size
  Value reference(std::string_view name, int depth) {
    const StringViews steps = split(name, '.');
    Value made = expression(hcl::kName, {steps.front()});
    const auto get = [&](Value key) {
      if (++depth > limits::kDepth) throw SyntaxError::tooDeep(at_);
      Value base = std::exchange(made, expression(hcl::kGet));
      made.children.push_back(std::move(base));
      made.children.push_back(std::move(key));
    };
    for (const std::string_view step : std::span(steps).subspan(1)) get(step.empty() ? expression() : Value(step));
    while (peek() == '[') {
      ++at_;
      get(enclosed(']', depth + 1));
      const StringViews more = split(peek() == '.' ? word() : "", '.');
      for (const std::string_view step : std::span(more).subspan(1)) get(step.empty() ? expression() : Value(step));
    }
    return made;
  }

  Value value(int depth) {
    if (depth > limits::kDepth) throw SyntaxError::tooDeep(at_);
    if (++values_ > limits::kValues) throw SyntaxError::tooManyValues(at_);
    skipSpace(false);
    if (endsValue()) throw fault("expected a value");
    const std::uint32_t begin = offset();
    Value entry = literal(depth);
    std::uint32_t end = offset();
    skipSpace(false);
    if (!endsValue()) {
      skipExpression(0, begin, depth);
      entry = expression();
      end = offset();
    }
    entry.span = {begin, end};
    return entry;
  }

  std::string_view text_;
  std::string language_;
  std::size_t at_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

bool looksLikeTfvars(std::string_view text) { return HclReader(text).startsWithAssignment(); }

Value parseTfvars(std::string_view text) {
  if (text.size() > limits::kDocumentBytes)
    throw SyntaxError(0, "the file is too large to be tfvars", SyntaxError::Cause::OverLimit);
  return HclReader(text).members('\0', 0);
}

Value parseHcl(std::string_view text) {
  if (text.size() > limits::kDocumentBytes)
    throw SyntaxError(0, "the file is too large to be Terraform", SyntaxError::Cause::OverLimit);
  return HclReader(text, "Terraform").body('\0', 0);
}

Value expression(std::string_view operation, std::vector<Value> operands) {
  Value made;
  made.text = operation;
  made.children = std::move(operands);
  return made;
}

bool holdsExpression(const Value& value) {
  return isExpression(value) || std::ranges::any_of(value.children, holdsExpression);
}

bool isExpression(const Value& value) { return value.isNull() && !value.text.empty(); }

}  // namespace podberth
