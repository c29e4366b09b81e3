#include "rules/importers/hcl.h"

#include <cctype>

#include "rules/document/limits.h"
#include "rules/document/parse.h"
#include "rules/document/text.h"
#include "rules/document/yaml_scalar.h"

namespace podberth {
namespace {

Value opaqueExpression() {
  Value value;
  value.text = "(expression)";
  return value;
}

class TfvarsReader {
 public:
  explicit TfvarsReader(std::string_view text) : text_(text) {}

  bool startsWithAssignment() {
    skipSpace(true);
    const bool named = !word().empty();
    skipSpace(false);
    return named && peek() == '=';
  }

  Value members(char close, int depth) {
    Value map = Value::map();
    for (const std::size_t opened = at_; next(close, opened);) {
      const std::uint32_t begin = offset();
      const Value key = peek() == '"' ? quotedString() : Value(word());
      const Span keySpan{begin, offset()};
      if (keySpan.end == begin || isExpression(key))
        return close == '}' ? skipRest(opened) : throw fault("expected a variable's name");
      skipSpace(false);
      if (peek() != '=' && peek() != ':')
        return close == '}' && key.text == "for" ? skipRest(opened) : throw fault("expected = after the name");
      ++at_;
      Value& member = map.children.emplace_back(value(depth + 1));
      member.key = key.text;
      member.keySpan = keySpan;
    }
    map.dropRepeatedKeys();
    return map;
  }

 private:
  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  bool ahead(std::string_view text) const { return text_.substr(at_).starts_with(text); }
  std::uint32_t offset() const { return static_cast<std::uint32_t>(at_); }
  SyntaxError fault(const std::string& what) const { return {at_, "invalid tfvars: " + what}; }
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
    if (at_ == text_.size())
      return close == '\0' ? false : throw SyntaxError(opened - 1, "invalid tfvars: this bracket is never closed");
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

  Value quotedString() {
    const std::size_t opened = at_++;
    std::string value;
    bool interpolated = false;
    // What must close next: an interpolation can hold strings, and those more interpolations.
    for (std::string closers = "\""; closers != "\"" || peek() != '"'; ++at_) {
      const bool inString = closers.back() == '"';
      if (at_ >= text_.size() || (peek() == '\n' && inString))
        throw SyntaxError(opened, "invalid tfvars: this quote is never closed");
      if (peek() == closers.back()) {
        closers.pop_back();
      } else if (!inString) {
        if (peek() == '"' || peek() == '{') closers += peek() == '"' ? '"' : '}';
      } else if (ahead("$${") || ahead("%%{")) {
        value += text_.substr(at_ + 1, 2);
        at_ += 2;
      } else if (ahead("${") || ahead("%{")) {
        interpolated = true;
        closers += '}';
        ++at_;
      } else if (peek() == '\\' && at_ + 1 < text_.size()) {
        // Only \" and \\ can be part of a label or a taint; other escapes stay as written, and fail as such.
        if (text_[at_ + 1] == '"' || text_[at_ + 1] == '\\') ++at_;
        value += peek();
      } else {
        value += peek();
      }
    }
    ++at_;
    return interpolated ? opaqueExpression() : Value(std::move(value));
  }

  Value heredoc() {
    const std::size_t opened = at_;
    at_ += ahead("<<-") ? 3U : 2U;
    const std::string_view marker = word();
    skipTo("\n", 1);
    for (const std::size_t begin = at_; at_ < text_.size(); skipTo("\n", 1)) {
      const std::size_t line = at_;
      skipTo("\n", 0);
      if (trim(text_.substr(line, at_ - line)) == marker) return text_.substr(begin, line - begin);
    }
    throw SyntaxError(opened, "invalid tfvars: this heredoc is never closed");
  }

  // Skips to the end of an expression: a comma, a line end or a closing bracket outside its own brackets.
  void skipExpression(std::size_t nesting, std::size_t opened) {
    for (skipSpace(false); nesting > 0 || !endsValue(); skipSpace(false)) {
      if (at_ == text_.size()) throw SyntaxError(opened, "invalid tfvars: this bracket is never closed");
      if (peek() == '"') {
        quotedString();
        continue;
      }
      if (contains(std::string_view("([{"), peek())) ++nesting;
      if (contains(std::string_view(")]}"), peek()) && nesting > 0) --nesting;
      ++at_;
    }
  }

  Value skipRest(std::size_t opened) {
    skipExpression(1, opened - 1);
    return opaqueExpression();
  }

  bool endsValue() const { return at_ == text_.size() || contains(std::string_view(",]}\n"), peek()); }

  Value items(int depth) {
    Value list = Value::list();
    for (const std::size_t opened = at_; next(']', opened);) {
      if (ahead("for ")) return skipRest(opened);
      list.children.push_back(value(depth + 1));
    }
    return list;
  }

  Value literal(int depth) {
    if (peek() == '"') return quotedString();
    if (ahead("<<")) return heredoc();
    if (peek() == '{' || peek() == '[') return text_[at_++] == '{' ? members('}', depth) : items(depth);
    const std::string_view name = word();
    if (name == "true" || name == "false") return name == "true";
    if (name == "null") return {};
    if (const auto whole = parseInteger(name)) return *whole;
    const auto number = resolvePlain(name);
    return number && number->kind == Value::Kind::Number && !number->text.empty() ? *number : opaqueExpression();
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
      skipExpression(0, begin);
      entry = opaqueExpression();
      end = offset();
    }
    entry.span = {begin, end};
    return entry;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

bool looksLikeTfvars(std::string_view text) { return TfvarsReader(text).startsWithAssignment(); }

Value parseTfvars(std::string_view text) {
  if (text.size() > limits::kDocumentBytes)
    throw SyntaxError(0, "the file is too large to be tfvars", SyntaxError::Cause::OverLimit);
  return TfvarsReader(text).members('\0', 0);
}

bool isExpression(const Value& value) { return value.isNull() && !value.text.empty(); }

}  // namespace podberth
