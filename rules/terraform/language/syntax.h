#pragma once

#include <variant>

#include "rules/terraform/language/files.h"
#include "rules/terraform/language/value.h"

// HCL's syntax tree.
namespace podberth::terraform {

struct Expression;
using ExpressionPtr = std::shared_ptr<const Expression>;
using Expressions = std::vector<ExpressionPtr>;

enum class Operation : std::uint8_t {
  Or,
  And,
  Equal,
  NotEqual,
  LessOrEqual,
  GreaterOrEqual,
  Less,
  Greater,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
};

namespace syntax {

struct Literal {
  HclValue value;
};

struct Name {
  std::string name;
};

// a.b and a[b]
struct Index {
  ExpressionPtr collection;
  ExpressionPtr key;
};

// a[*].b, where `each` is the `.b`, applied to the name kSplatItem.
struct Splat {
  ExpressionPtr collection;
  ExpressionPtr each;
};
inline constexpr std::string_view kSplatItem = "*";

struct Call {
  std::string function;
  Expressions arguments;
  bool expandsLast = false;
};

// -a is -1 * a.
struct Binary {
  Operation operation;
  ExpressionPtr left;
  ExpressionPtr right;
};

struct Not {
  ExpressionPtr operand;
};

struct Conditional {
  ExpressionPtr condition;
  ExpressionPtr ifTrue;
  ExpressionPtr ifFalse;
};

struct Tuple {
  Expressions items;
};

struct Object {
  std::vector<std::pair<ExpressionPtr, ExpressionPtr>> members;
};

struct For {
  std::string keyName;
  std::string valueName;
  ExpressionPtr collection;
  ExpressionPtr key;  // set if it makes an object
  ExpressionPtr value;
  ExpressionPtr condition;
  bool groups = false;
  bool joins = false;  // it is a template's %{ for }
};

struct Template {
  Expressions parts;
};

}  // namespace syntax

struct Expression {
  using Node =
      std::variant<syntax::Literal, syntax::Name, syntax::Index, syntax::Splat, syntax::Call, syntax::Binary,
                   syntax::Not, syntax::Conditional, syntax::Tuple, syntax::Object, syntax::For, syntax::Template>;

  Node node;
  Span span;  // what to point at: from its key, if it has one, and only to the opening bracket of a collection

  template <class Form>
  const Form* as() const {
    return std::get_if<Form>(&node);
  }
};

// A block, or a whole file.
struct Block {
  std::string type;
  Strings labels;
  Span header;
  Span span;
  std::map<std::string, ExpressionPtr, std::less<>> arguments;
  std::vector<Block> blocks;

  const Expression* argument(std::string_view name) const;
  // Empty unless the argument is written as a plain string, number or boolean.
  std::string literal(std::string_view name) const;
  const Block* block(std::string_view name) const;
};

// "a.b" for a name with attributes, and the text of a literal. Empty for anything else.
std::string dottedName(const Expression& expression);

// Whether the first thing in the text is `name =`.
bool looksLikeTfvars(std::string_view text);

// These throw InputError, which never quotes the file.
Block parseHcl(const FileSet& files, const FileSet::File& file);
Block parseJsonSyntax(const FileSet& files, const FileSet::File& file);
// The second is for text that stands in a file with escapes, so that only `where` can be pointed at.
ExpressionPtr parseTemplate(const FileSet& files, const FileSet::File& file);
ExpressionPtr parseTemplate(const FileSet& files, std::string_view text, Span where);

}  // namespace podberth::terraform
