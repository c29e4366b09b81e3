#include "rules/terraform/language/parser.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <utility>

#include "rules/document/limits.h"

namespace podberth::terraform {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool startsName(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0; }
bool continuesName(char c) { return startsName(c) || isDigit(c) || c == '-'; }

struct OperatorSyntax {
  std::string_view token;
  Operation operation;
  int precedence;
};

constexpr auto kOperators = std::to_array<OperatorSyntax>({{"||", Operation::Or, 1},
                                                           {"&&", Operation::And, 2},
                                                           {"==", Operation::Equal, 3},
                                                           {"!=", Operation::NotEqual, 3},
                                                           {"<=", Operation::LessOrEqual, 4},
                                                           {">=", Operation::GreaterOrEqual, 4},
                                                           {"<", Operation::Less, 4},
                                                           {">", Operation::Greater, 4},
                                                           {"+", Operation::Add, 5},
                                                           {"-", Operation::Subtract, 5},
                                                           {"*", Operation::Multiply, 6},
                                                           {"/", Operation::Divide, 6},
                                                           {"%", Operation::Remainder, 6}});

}  // namespace

Parser::Nesting::Nesting(Parser& parser, bool skipsLineEnds)
    : parser_(parser), depth_(parser.depth_), skipsLineEnds_(std::exchange(parser.skipsLineEnds_, skipsLineEnds)) {}

Parser::Nesting::~Nesting() {
  parser_.depth_ = depth_;
  parser_.skipsLineEnds_ = skipsLineEnds_;
}

void Parser::Nesting::deepen() {
  if (++parser_.depth_ > limits::kDepth)
    parser_.fail(parser_.at_, fmt::format("it is nested deeper than the limit of {} levels", limits::kDepth));
}

Span Parser::spanOf(std::size_t begin, std::size_t end) const {
  const auto moved = [this](std::size_t at) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(where_.begin + at, where_.end));
  };
  return {moved(begin), moved(std::max(begin, end))};
}

void Parser::fail(std::size_t at, const std::string& what) const {
  throw files_.error(spanOf(at, at + 1), "invalid HCL: " + what);
}

ExpressionPtr Parser::make(Expression::Node node, Span span) {
  if (++nodes_ > kMostWeight) fail(at_, fmt::format("the file has more than the limit of {} values", kMostWeight));
  return std::make_shared<Expression>(Expression{std::move(node), span});
}

void Parser::skipSpace(bool lineEnds) {
  while (true) {
    if (peek() == '\r' && peek(1) != '\n') {
      throw files_.error(spanOf(at_, at_), "invalid HCL: a line ends with CR alone", "save it with LF or CRLF");
    }
    if (peek() == '#' || isAt("//")) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    } else if (isAt("/*")) {
      const std::size_t end = text_.find("*/", at_ + 2);
      if (end == std::string_view::npos) fail(at_, "this comment is never closed");
      at_ = end + 2;
    } else if (peek() == ' ' || peek() == '\t' || peek() == '\r' || (lineEnds && peek() == '\n')) {
      ++at_;
    } else {
      return;
    }
  }
}

bool Parser::accept(std::string_view token) {
  skipSpace(skipsLineEnds_);
  if (!isAt(token)) return false;
  end_ = at_ += token.size();
  return true;
}

bool Parser::acceptWord(std::string_view word) {
  skipSpace(skipsLineEnds_);
  return !continuesName(peek(word.size())) && accept(word);
}

void Parser::expect(std::string_view token) {
  if (!accept(token)) fail(at_, fmt::format("expected {}", token));
}

bool Parser::closes(std::string_view bracket, std::size_t opened) {
  skipSpace(true);
  if (at_ == text_.size()) fail(opened, "this bracket is never closed");
  return accept(bracket);
}

std::string Parser::name() {
  skipSpace(skipsLineEnds_);
  if (!startsName(peek())) fail(at_, "expected a name");
  const std::size_t begin = at_;
  while (continuesName(peek())) ++at_;
  end_ = at_;
  return std::string(text_.substr(begin, at_ - begin));
}

Block Parser::file() {
  Block whole{.span = where_};
  body(whole, std::nullopt);
  return whole;
}

void Parser::body(Block& block, std::optional<std::size_t> opened) {
  Nesting nesting(*this, false);
  nesting.deepen();
  for (skipSpace(true); opened ? !closes("}", *opened) : at_ < text_.size(); skipSpace(true)) {
    const std::size_t begin = at_;
    std::string key = name();
    if (accept("=")) {
      block.arguments[std::move(key)] = valueOfKey(begin);
      skipSpace(false);
      if (at_ < text_.size() && peek() != '\n' && peek() != '}') fail(at_, "expected the end of the line");
      continue;
    }
    Block nested{.type = std::move(key)};
    for (nested.header = spanOf(begin, end_); !accept("{"); nested.header = spanOf(begin, end_)) {
      if (peek() != '"' && !startsName(peek())) fail(at_, "expected = or { after the name");
      nested.labels.push_back(peek() == '"' ? dottedName(*quoted()) : name());
    }
    make(syntax::Tuple(), begin);  // counts it against the limit
    body(nested, at_ - 1);
    nested.span = spanOf(begin, end_);
    block.blocks.push_back(std::move(nested));
  }
}

ExpressionPtr Parser::valueOfKey(std::size_t keyBegin) {
  ExpressionPtr value = expression();
  std::const_pointer_cast<Expression>(value)->span.begin = spanOf(keyBegin, keyBegin).begin;
  return value;
}

ExpressionPtr Parser::expression() {
  Nesting nesting(*this);
  nesting.deepen();
  skipSpace(skipsLineEnds_);
  const std::size_t begin = at_;
  ExpressionPtr first = binary(1);
  if (!accept("?")) return first;
  ExpressionPtr ifTrue = expression();
  expect(":");
  return make(syntax::Conditional{std::move(first), std::move(ifTrue), expression()}, begin);
}

ExpressionPtr Parser::binary(int leastPrecedence) {
  Nesting nesting(*this);
  const std::size_t begin = at_;
  ExpressionPtr left = unary();
  while (true) {
    skipSpace(skipsLineEnds_);
    const auto* found = std::ranges::find_if(
        kOperators, [this](const OperatorSyntax& one) { return peek() == one.token.front() && isAt(one.token); });
    if (found == kOperators.end() || found->precedence < leastPrecedence) return left;
    accept(found->token);
    nesting.deepen();
    left = make(syntax::Binary{found->operation, left, binary(found->precedence + 1)}, begin);
  }
}

ExpressionPtr Parser::unary() {
  skipSpace(skipsLineEnds_);
  const std::size_t begin = at_;
  if (peek() != '!' && peek() != '-') return traversal(primary(), begin, false);
  Nesting nesting(*this);
  nesting.deepen();
  if (accept("!")) return make(syntax::Not{unary()}, begin);
  accept("-");
  ExpressionPtr operand = unary();
  // A product with a number such as 0.1 would not be exact.
  if (const auto* literal = operand->as<syntax::Literal>(); literal != nullptr && literal->value.kind() == Kind::Number)
    return make(syntax::Literal{HclValue::number(-*literal->value.approximation())}, begin);
  ExpressionPtr minusOne = make(syntax::Literal{HclValue::number(-1)}, begin);
  return make(syntax::Binary{Operation::Multiply, std::move(minusOne), std::move(operand)}, begin);
}

ExpressionPtr Parser::traversal(ExpressionPtr base, std::size_t begin, bool onlyAttributes) {
  Nesting nesting(*this);
  const auto splat = [&](bool isLegacy) {
    ExpressionPtr item = make(syntax::Name{std::string(syntax::kSplatItem)}, begin);
    return make(syntax::Splat{base, traversal(std::move(item), begin, isLegacy)}, begin);
  };
  for (skipSpace(skipsLineEnds_); (peek() == '.' && !isAt("...")) || (peek() == '[' && !onlyAttributes);
       skipSpace(skipsLineEnds_)) {
    nesting.deepen();
    if (accept(".*")) {
      base = splat(true);
    } else if (accept(".")) {
      const std::size_t key = at_;
      base = make(
          syntax::Index{base, isDigit(peek()) ? number(true) : make(syntax::Literal{HclValue::string(name())}, key)},
          begin);
    } else {
      ExpressionPtr key;
      {
        const Nesting brackets(*this, true);
        expect("[");
        if (!accept("*")) key = expression();
        expect("]");
      }
      base = key ? make(syntax::Index{base, std::move(key)}, begin) : splat(false);
    }
  }
  return base;
}

ExpressionPtr Parser::primary() {
  const std::size_t begin = at_;
  if (peek() == '"') return quoted();
  if (isAt("<<")) return heredoc();
  if (isDigit(peek())) return number(false);
  if (accept("[")) return tuple(begin);
  if (accept("{")) return object(begin);
  if (accept("(")) {
    const Nesting nesting(*this, true);
    ExpressionPtr inner = expression();
    if (!closes(")", begin)) fail(at_, "expected )");
    return inner;
  }
  if (!startsName(peek())) fail(at_, "expected a value");
  std::string word = name();
  while (isAt("::") && accept("::")) word += "::" + name();
  if (accept("(")) return call(std::move(word), begin);
  if (word == "true" || word == "false") return make(syntax::Literal{HclValue::boolean(word == "true")}, begin);
  if (word == "null") return make(syntax::Literal{HclValue::null()}, begin);
  return make(syntax::Name{std::move(word)}, begin);
}

ExpressionPtr Parser::number(bool isIndex) {
  const std::size_t begin = at_;
  const auto digitsAfter = [this](std::size_t signs) {
    if (!isDigit(peek(signs))) return;
    for (at_ += signs; isDigit(peek());) ++at_;
  };
  digitsAfter(0);
  if (!isIndex && peek() == '.') digitsAfter(1);
  if (!isIndex && (peek() == 'e' || peek() == 'E')) digitsAfter(peek(1) == '+' || peek(1) == '-' ? 2 : 1);
  end_ = at_;
  return make(syntax::Literal{HclValue::parseNumber(text_.substr(begin, at_ - begin)).value_or(HclValue())}, begin);
}

ExpressionPtr Parser::call(std::string function, std::size_t begin) {
  const Nesting nesting(*this, true);
  const std::size_t opened = at_ - 1;
  syntax::Call made{std::move(function)};
  for (bool mayGoOn = true; !closes(")", opened); mayGoOn = !made.expandsLast && accept(",")) {
    if (!mayGoOn) fail(at_, "expected , or )");
    made.arguments.push_back(expression());
    made.expandsLast = accept("...");
  }
  return make(std::move(made), begin);
}

ExpressionPtr Parser::tuple(std::size_t begin) {
  const Nesting nesting(*this, true);
  if (acceptWord("for")) return forExpression("]", begin);
  syntax::Tuple made;
  for (bool mayGoOn = true; !closes("]", begin); mayGoOn = accept(",")) {
    if (!mayGoOn) fail(at_, "expected , or ]");
    made.items.push_back(expression());
  }
  return make(std::move(made), spanOf(begin, begin + 1));
}

ExpressionPtr Parser::object(std::size_t begin) {
  const Nesting nesting(*this, false);
  skipSpace(true);
  if (acceptWord("for")) return forExpression("}", begin);
  syntax::Object made;
  while (!closes("}", begin)) {
    const std::size_t keyBegin = at_;
    const bool isBare = startsName(peek());
    ExpressionPtr key = expression();
    if (isBare && (key->as<syntax::Name>() != nullptr || key->as<syntax::Literal>() != nullptr))
      key = make(syntax::Literal{HclValue::string(std::string(text_.substr(keyBegin, end_ - keyBegin)))}, keyBegin);
    if (!accept("=") && !accept(":")) fail(at_, "expected = after the key");
    made.members.emplace_back(std::move(key), valueOfKey(keyBegin));
    if (!accept(",") && at_ < text_.size() && peek() != '\n' && peek() != '}') fail(at_, "expected , or }");
  }
  return make(std::move(made), spanOf(begin, begin + 1));
}

syntax::For Parser::forHeader() {
  syntax::For made{.valueName = name()};
  if (accept(",")) made.keyName = std::exchange(made.valueName, name());
  if (!acceptWord("in")) fail(at_, "expected in");
  made.collection = expression();
  return made;
}

ExpressionPtr Parser::forExpression(std::string_view bracket, std::size_t begin) {
  const Nesting nesting(*this, true);
  syntax::For made = forHeader();
  expect(":");
  made.value = expression();
  if (bracket == "}") {
    expect("=>");
    made.key = std::exchange(made.value, expression());
    made.groups = accept("...");
  }
  if (acceptWord("if")) made.condition = expression();
  if (!closes(bracket, begin)) fail(at_, fmt::format("expected {}", bracket));
  return make(std::move(made), spanOf(begin, begin + 1));
}

const Expression* Block::argument(std::string_view name) const {
  const auto found = arguments.find(name);
  return found != arguments.end() ? found->second.get() : nullptr;
}

std::string Block::literal(std::string_view name) const {
  const Expression* written = argument(name);
  return written != nullptr && written->as<syntax::Literal>() != nullptr ? dottedName(*written) : "";
}

const Block* Block::block(std::string_view name) const {
  const auto found = std::ranges::find(blocks, name, &Block::type);
  return found != blocks.end() ? &*found : nullptr;
}

std::string dottedName(const Expression& expression) {
  if (const auto* literal = expression.as<syntax::Literal>()) return literal->value.text();
  if (const auto* name = expression.as<syntax::Name>()) return name->name;
  const auto* index = expression.as<syntax::Index>();
  return index != nullptr ? dottedName(*index->collection) + "." + dottedName(*index->key) : "";
}

bool looksLikeTfvars(std::string_view text) {
  const auto skip = [&](std::size_t count) { text.remove_prefix(std::min(count, text.size())); };
  for (skip(text.find_first_not_of(" \t\r\n"));
       text.starts_with('#') || text.starts_with("//") || text.starts_with("/*");
       skip(text.find_first_not_of(" \t\r\n")))
    skip(text.starts_with("/*") ? std::min(text.find("*/"), text.size()) + 2 : text.find_first_of("\r\n"));
  if (text.empty() || !startsName(text.front())) return false;
  skip(static_cast<std::size_t>(std::ranges::find_if_not(text, continuesName) - text.begin()));
  skip(text.find_first_not_of(" \t"));
  return text.starts_with('=');
}

Block parseHcl(const FileSet& files, const FileSet::File& file) {
  return Parser(files, file.source->text, file.span()).file();
}

ExpressionPtr parseTemplate(const FileSet& files, const FileSet::File& file) {
  return parseTemplate(files, file.source->text, file.span());
}

ExpressionPtr parseTemplate(const FileSet& files, std::string_view text, Span where) {
  return Parser(files, text, where).wholeTemplate();
}

}  // namespace podberth::terraform
