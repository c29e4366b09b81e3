#pragma once

#include "rules/terraform/language/syntax.h"

namespace podberth::terraform {

// What the names in an expression mean: those that `for` and the like have bound, and then those of the module.
struct Scope {
  HclValue::Lookup names;
  // Functions besides Terraform's own. Null for a name that is none of them.
  std::function<std::optional<HclValue>(const std::string& function, const HclValues& arguments)> functions;
  const Scope* outer = nullptr;
  std::string_view name;
  HclValue value;

  // It must not outlive this scope or the name.
  Scope with(std::string_view bound, HclValue to) const {
    return {.outer = this, .name = bound, .value = std::move(to)};
  }
};

// Evaluates expressions within one budget of depth, size and work. Past it, it throws a located InputError.
class Evaluator {
 public:
  // file() and the like start at `folder`.
  Evaluator(FileSet& files, std::string folder) : files_(files), folder_(std::move(folder)) {}

  // What Terraform would refuse is unknown.
  HclValue evaluate(const Expression& expression, const Scope& scope);
  // A block's arguments, with each kind of nested block as a list, as in Terraform's JSON output.
  HclValue evaluateBody(const Block& block, const Scope& scope);
  // Of YAML text, as decodeManifests gives them.
  HclValues documentsIn(const HclValue& text);
  // As a variable's `type` is written. What is not understood is any type.
  Type evaluateType(const Expression& expression);
  // Runs `compute`, whose result stands at `where`.
  HclValue bounded(Span where, const std::function<HclValue()>& compute);
  void charge(std::size_t steps, Span where);

  FileSet& files() { return files_; }
  void setFolder(std::string folder) { folder_ = std::move(folder); }
  // The path to read for one that an expression gives. Throws NotKnown if it is outside any checkout.
  std::string resolve(const std::string& path) const;

 private:
  // These throw Invalid.
  HclValue valueOf(const Expression& expression, const Scope& scope);
  static HclValue compute(const syntax::Literal& literal, const Scope& scope);
  static HclValue compute(const syntax::Name& name, const Scope& scope);
  HclValue compute(const syntax::Index& index, const Scope& scope);
  HclValue compute(const syntax::Splat& splat, const Scope& scope);
  HclValue compute(const syntax::Call& call, const Scope& scope);
  HclValue compute(const syntax::Binary& binary, const Scope& scope);
  HclValue compute(const syntax::Not& negation, const Scope& scope);
  HclValue compute(const syntax::Conditional& conditional, const Scope& scope);
  HclValue compute(const syntax::Tuple& tuple, const Scope& scope);
  HclValue compute(const syntax::Object& object, const Scope& scope);
  HclValue compute(const syntax::For& loop, const Scope& scope);
  HclValue compute(const syntax::Template& text, const Scope& scope);
  std::optional<HclValue> attempt(const Expression& expression, const Scope& scope);
  // What Terraform can tell of its type, even if it fails.
  Type typeOf(const Expression& expression, const Scope& scope);
  HclValue tryOrCan(const syntax::Call& call, const Scope& scope);
  std::optional<HclValue> callFileFunction(const std::string& function, const HclValues& arguments, const Scope& scope);
  void findFiles(const std::string& root, const std::string& below, int levels, Strings& found);
  void expandDynamic(const Block& block, const Scope& scope, HclValues& into);
  void chargeFor(const HclValue& value);

  FileSet& files_;
  std::string folder_;
  std::map<std::string, ExpressionPtr> templates_;
  std::size_t steps_ = 0;
  int depth_ = 0;
};

// The key that `for` gives an item of a collection.
HclValue keyOf(const HclValue& collection, std::size_t index);

}  // namespace podberth::terraform
