#pragma once

#include "rules/terraform/language/syntax.h"

namespace podberth::terraform {

// Reads HCL's native syntax. parser.cpp has blocks and expressions, and parser_templates.cpp has strings.
class Parser {
 public:
  // `where` is the place of the text in its file.
  Parser(const FileSet& files, std::string_view text, Span where) : files_(files), text_(text), where_(where) {}

  Block file();
  ExpressionPtr wholeTemplate();

 private:
  class Nesting;
  struct TemplateToken;
  using TemplateTokens = std::vector<TemplateToken>;

  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool isAt(std::string_view text) const { return text_.substr(at_).starts_with(text); }
  Span spanOf(std::size_t begin, std::size_t end) const;
  [[noreturn]] void fail(std::size_t at, const std::string& what) const;
  ExpressionPtr make(Expression::Node node, Span span);
  ExpressionPtr make(Expression::Node node, std::size_t begin) { return make(std::move(node), spanOf(begin, end_)); }
  void skipSpace(bool lineEnds);
  bool accept(std::string_view token);
  bool acceptWord(std::string_view word);
  void expect(std::string_view token);
  bool closes(std::string_view bracket, std::size_t opened);
  std::string name();

  void body(Block& block, std::optional<std::size_t> opened);
  ExpressionPtr valueOfKey(std::size_t keyBegin);
  ExpressionPtr expression();
  ExpressionPtr binary(int leastPrecedence);
  ExpressionPtr unary();
  ExpressionPtr traversal(ExpressionPtr base, std::size_t begin, bool onlyAttributes);
  ExpressionPtr primary();
  ExpressionPtr number(bool isIndex);
  ExpressionPtr call(std::string function, std::size_t begin);
  ExpressionPtr tuple(std::size_t begin);
  ExpressionPtr object(std::size_t begin);
  syntax::For forHeader();
  ExpressionPtr forExpression(std::string_view bracket, std::size_t begin);

  ExpressionPtr quoted();
  ExpressionPtr heredoc();
  void templateToken(TemplateTokens& tokens, bool isQuoted);
  TemplateToken templateSequence();
  void unescape(std::string& text);
  ExpressionPtr finishTemplate(TemplateTokens& tokens, Span span, bool isQuoted);
  ExpressionPtr templateParts(TemplateTokens& tokens, std::size_t& next, Span span);

  const FileSet& files_;
  std::string_view text_;
  Span where_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;  // of the last token
  std::size_t nodes_ = 0;
  int depth_ = 0;
  bool skipsLineEnds_ = false;
};

// Bounds the depth of the tree while it lives, and says whether line ends count as space.
class Parser::Nesting {
 public:
  Nesting(Parser& parser, bool skipsLineEnds);
  explicit Nesting(Parser& parser) : Nesting(parser, parser.skipsLineEnds_) {}
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting();

  // For each link of a chain such as a.b.c or a + b + c.
  void deepen();

 private:
  Parser& parser_;
  int depth_;
  bool skipsLineEnds_;
};

}  // namespace podberth::terraform
