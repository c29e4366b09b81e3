#pragma once

#include <vector>
#include "rules/document/value.h"

namespace podberth {

// Fills in an ApplicationSet's templates: with {{name}}, or as Go templates.
class Templating {
 public:
  explicit Templating(bool isGo) : isGo_(isGo) {}

  // One copy of the tree for each set of parameters. Throws InputError if a Go template cannot be run.
  std::vector<Value> fill(const Value& tree, const std::vector<Value>& parameters) const;
  // Parameters in the form that the templates use: nested for Go, and else with dotted names.
  Value shaped(const Value& nested) const;

 private:
  bool isGo_;
};

}  // namespace podberth
