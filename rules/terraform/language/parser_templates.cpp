#include <fmt/format.h>

#include <charconv>

#include "rules/document/parser/parse.h"
#include "rules/terraform/language/parser.h"

namespace podberth::terraform {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

}  // namespace

// Text up to the end of its line, or one ${ } or %{ }.
struct Parser::TemplateToken {
  enum class Role : std::uint8_t { Text, Interpolation, If, Else, EndIf, For, EndFor };

  Role role = Role::Text;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
  ExpressionPtr expression;
  bool trimsBefore = false;
  bool trimsAfter = false;

  std::size_t indentation() const { return std::min(text.find_first_not_of(kSpace), text.size()); }
  void dropFirst(std::size_t count) {
    text.erase(0, count);
    begin += count;
  }
};

ExpressionPtr Parser::wholeTemplate() {
  TemplateTokens tokens;
  while (at_ < text_.size()) templateToken(tokens, false);
  return finishTemplate(tokens, where_, false);
}

ExpressionPtr Parser::quoted() {
  const std::size_t begin = at_++;
  TemplateTokens tokens;
  while (peek() != '"') {
    if (at_ == text_.size() || peek() == '\n') fail(begin, "this quote is never closed");
    templateToken(tokens, true);
  }
  end_ = ++at_;
  return finishTemplate(tokens, spanOf(begin, end_), true);
}

ExpressionPtr Parser::heredoc() {
  const std::size_t begin = at_;
  const bool isIndented = accept("<<-") || !accept("<<");
  const std::string marker = name();
  const Span span = spanOf(begin, end_);
  skipSpace(false);
  if (peek() != '\n') fail(at_, "expected the end of the line");
  ++at_;
  TemplateTokens tokens;
  while (true) {
    if (at_ == text_.size()) fail(begin, "this heredoc is never closed");
    if (text_[at_ - 1] == '\n') {
      const std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
      if (trim(line) == marker) {
        end_ = at_ += line.size();
        break;
      }
    }
    templateToken(tokens, false);
  }
  std::vector<TemplateToken*> lineStarts;
  std::size_t indentation = isIndented ? std::string::npos : 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string& text = tokens[i].text;
    const bool isBlank = text.ends_with('\n') && tokens[i].indentation() == text.size();
    if (isBlank || (i > 0 && !tokens[i - 1].text.ends_with('\n'))) continue;
    indentation = std::min(indentation, tokens[i].indentation());
    lineStarts.push_back(&tokens[i]);
  }
  for (TemplateToken* token : lineStarts) token->dropFirst(indentation);
  return finishTemplate(tokens, span, false);
}

void Parser::templateToken(TemplateTokens& tokens, bool isQuoted) {
  if (++nodes_ > kMostWeight) fail(at_, fmt::format("the file has more than the limit of {} values", kMostWeight));
  const auto startsSequence = [this] { return (peek() == '$' || peek() == '%') && peek(1) == '{'; };
  if (startsSequence()) {
    TemplateToken sequence = templateSequence();
    if (sequence.trimsBefore && !tokens.empty())
      tokens.back().text.erase(tokens.back().text.find_last_not_of(kSpace) + 1);
    tokens.push_back(std::move(sequence));
    return;
  }
  TemplateToken token{.begin = at_};
  while (at_ < text_.size() && !startsSequence() && !token.text.ends_with('\n')) {
    if (isQuoted && (peek() == '"' || peek() == '\n')) break;
    if (isQuoted && peek() == '\\') {
      unescape(token.text);
    } else if (peek(2) == '{' && (isAt("$$") || isAt("%%"))) {
      token.text += text_.substr(at_ + 1, 2);
      at_ += 3;
    } else {
      if (peek() == '\r' && peek(1) == '\n' && !isQuoted) ++at_;
      token.text += text_[at_++];
    }
  }
  token.end = at_;
  if (token.text.size() / kBytesPerWeight > kMostWeight / 2) fail(token.begin, "this text is longer than the limit");
  if (!tokens.empty() && tokens.back().trimsAfter) token.dropFirst(token.indentation());
  tokens.push_back(std::move(token));
}

Parser::TemplateToken Parser::templateSequence() {
  using Role = TemplateToken::Role;
  const Nesting nesting(*this, true);
  TemplateToken token{.begin = at_};
  const bool isDirective = peek() == '%';
  at_ += 2;
  token.trimsBefore = peek() == '~' && accept("~");
  if (!isDirective || acceptWord("if")) {
    token.role = isDirective ? Role::If : Role::Interpolation;
    token.expression = expression();
  } else if (acceptWord("for")) {
    token.role = Role::For;
    token.expression = make(forHeader(), token.begin);
  } else if (acceptWord("else")) {
    token.role = Role::Else;
  } else if (acceptWord("endif")) {
    token.role = Role::EndIf;
  } else {
    expect("endfor");
    token.role = Role::EndFor;
  }
  token.trimsAfter = accept("~");
  if (!closes("}", token.begin)) fail(at_, "expected }");
  token.end = at_;
  return token;
}

void Parser::unescape(std::string& text) {
  constexpr std::string_view kLetters = "nrt\"\\";
  constexpr std::string_view kMeanings = "\n\r\t\"\\";
  if (const std::size_t known = kLetters.find(peek(1)); known != std::string_view::npos) {
    text += kMeanings[known];
    at_ += 2;
    return;
  }
  const std::size_t count = peek(1) == 'U' ? 8 : 4;
  const std::string digits(text_.substr(std::min(at_ + 2, text_.size()), count));
  std::uint32_t code = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
  if ((peek(1) != 'u' && peek(1) != 'U') || end != digits.data() + count || code > 0x10FFFF || (code >> 11U) == 0x1B)
    fail(at_, "this is no escape sequence");
  text += parseYaml(fmt::format(R"("\U{:08x}")", code)).text;
  at_ += 2 + count;
}

ExpressionPtr Parser::finishTemplate(TemplateTokens& tokens, Span span, bool isQuoted) {
  using Role = TemplateToken::Role;
  if (tokens.size() == 1 && tokens.front().role == Role::Interpolation) return tokens.front().expression;
  if (tokens.empty() || (tokens.size() == 1 && tokens.front().role == Role::Text && isQuoted))
    return make(syntax::Literal{HclValue::string(tokens.empty() ? "" : tokens.front().text)}, span);
  std::size_t next = 0;
  ExpressionPtr whole = templateParts(tokens, next, span);
  if (next < tokens.size()) fail(tokens[next].begin, "this directive closes nothing");
  return whole;
}

ExpressionPtr Parser::templateParts(TemplateTokens& tokens, std::size_t& next, Span span) {
  using Role = TemplateToken::Role;
  Nesting nesting(*this);
  nesting.deepen();
  const auto take = [&](Role role) {
    const bool isNext = next < tokens.size() && tokens[next].role == role;
    if (isNext) ++next;
    return isNext;
  };
  syntax::Template made;
  while (next < tokens.size()) {
    TemplateToken& token = tokens[next];
    const Span own = spanOf(token.begin, token.end);
    if (take(Role::Text)) {
      made.parts.push_back(make(syntax::Literal{HclValue::verbatim(std::move(token.text), own)}, own));
    } else if (take(Role::Interpolation)) {
      made.parts.push_back(token.expression);
    } else if (take(Role::If)) {
      syntax::Conditional choice{token.expression, templateParts(tokens, next, own)};
      choice.ifFalse = take(Role::Else) ? templateParts(tokens, next, own) : make(syntax::Template(), own);
      if (!take(Role::EndIf)) fail(token.begin, "this if has no endif");
      made.parts.push_back(make(std::move(choice), own));
    } else if (take(Role::For)) {
      syntax::For loop = *token.expression->as<syntax::For>();
      loop.value = templateParts(tokens, next, own);
      loop.joins = true;
      if (!take(Role::EndFor)) fail(token.begin, "this for has no endfor");
      made.parts.push_back(make(std::move(loop), own));
    } else {
      break;
    }
  }
  return make(std::move(made), span);
}

}  // namespace podberth::terraform
