#pragma once

#include <limits>

#include "rules/terraform/language/syntax.h"

// Terraform's pure functions. Each throws Invalid where Terraform would refuse, and NotKnown where it cannot tell.
namespace podberth::terraform {

// Unknown for a function that is not among them, such as timestamp() or a provider's.
HclValue callFunction(const std::string& name, const HclValues& arguments);

struct Function {
  std::size_t leastArguments;
  std::size_t mostArguments;
  HclValue (*compute)(const HclValues& arguments);
};
using Functions = std::map<std::string_view, Function>;
inline constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();

const Functions& collectionFunctions();
const Functions& textFunctions();

// + - * / and %
HclValue calculate(Operation operation, const HclValue& left, const HclValue& right);
// Whether rounding could decide which of the two is larger.
bool isNear(double left, double right);

}  // namespace podberth::terraform
