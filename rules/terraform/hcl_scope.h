#pragma once

#include <map>
#include <set>
#include "rules/document/source.h"
#include "rules/terraform/hcl.h"

namespace podberth {

// One .tf file.
struct HclFile {
  Chunk chunk;
  Value body;
};

// Evaluates the expressions of one Terraform module, as far as can be done without Terraform: literals, variables,
// locals, interpolation, for_each, dynamic, and merge, lookup and try. All else gives an expression, for unknown.
// The spans of a result lie in the file of what was evaluated.
class HclScope {
 public:
  // `inputs` has the values of its variables. The files must outlive it.
  HclScope(const std::vector<HclFile>& files, Value inputs);

  struct Instance {
    Value key;     // null without for_each, and unknown if that is
    Value values;  // as Terraform's JSON has them, with each kind of nested block as a list
  };
  // Of a resource or a module call.
  std::vector<Instance> instancesOf(const Value& block);

 private:
  Value evaluate(const Value& written);
  Value operate(const Value& written);
  Value member(const Value& written);
  Value named(const std::string& kind, const std::string& name);
  Value call(std::span<const Value> operands);
  Value evaluateBody(const Value& block);
  void expandDynamic(const Value& block, Value& values);
  void fillOptionals(const Value& type, Value& value);
  Value charged(Value value);

  Value inputs_;
  std::map<std::string, const Value*> declared_;  // by "var.size", "local.name" or "type.name"
  std::map<std::string, Value> known_;
  std::map<std::string, Value> iterators_;  // `each`, and those of dynamic blocks
  std::size_t spent_ = 0;
  int depth_ = 0;
};

}  // namespace podberth
