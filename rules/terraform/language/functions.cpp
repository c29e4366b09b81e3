#include "rules/terraform/language/functions.h"

#include <charconv>
#include <cmath>

#include "rules/document/encoding.h"
#include "rules/terraform/language/encodings.h"
#include "rules/terraform/language/types.h"

// Numbers, conversions and encodings.
namespace podberth::terraform {
namespace {

double exactly(const HclValue& value) {
  const HclValue number = value.asNumber();
  if (number.isUnknown()) throw NotKnown();
  return *number.approximation();
}

HclValue rounded(const HclValue& value, bool up) {
  const HclValue number = value.asNumber();
  const double x = *number.approximation();
  if (number.isUnknown() && isNear(x, std::round(x))) return {};
  return HclValue::number((up ? std::ceil(x) : std::floor(x)) + 0.0);
}

HclValue extreme(const HclValues& numbers, bool most) {
  return std::ranges::max(numbers, {}, [&](const HclValue& one) { return most ? exactly(one) : -exactly(one); })
      .asNumber();
}

HclValue sumOf(const HclValues& a) {
  require(!a[0].asSequence().empty());
  HclValue sum = HclValue::number(0);
  for (const HclValue& item : a[0].items()) sum = calculate(Operation::Add, sum, item);
  return sum;
}

HclValue rangeOf(const HclValues& a) {
  constexpr std::size_t kLongest = 1024;
  const double start = a.size() > 1 ? exactly(a[0]) : 0;
  const double limit = exactly(a[a.size() > 1 ? 1 : 0]);
  const double step = a.size() > 2 ? exactly(a[2]) : std::copysign(1, limit - start);
  if (!isShortBinary(start) || !isShortBinary(step) || step == 0) return {};
  require((limit - start) * step >= 0);
  HclValues items;
  const auto next = [&] { return start + (step * static_cast<double>(items.size())); };
  while ((limit - next()) * step > 0) {
    require(items.size() < kLongest);
    items.push_back(HclValue::number(next()));
  }
  return HclValue::sequence(Kind::List, std::move(items), {Kind::Number});
}

HclValue parseInt(const HclValues& a) {
  constexpr std::int64_t kLargestBase = 36;
  const std::string& text = a[0].asString();
  const std::int64_t base = a[1].asInteger();
  require(a[0].kind() == Kind::String && base >= 2);
  if (base > kLargestBase || text.starts_with('+')) return {};
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole, static_cast<int>(base));
  require(!text.empty() && end == text.data() + text.size());
  return error == std::errc() ? HclValue::number(static_cast<double>(whole)) : HclValue();
}

HclValue power(const HclValues& a) {
  const double result = std::pow(exactly(a[0]), exactly(a[1]));
  return HclValue::number(
      result, isShortBinary(exactly(a[0])) && exactly(a[1]) == std::floor(exactly(a[1])) && isShortBinary(result));
}

HclValue decodeBase64(const HclValues& a) {
  const auto bytes = fromBase64(a[0].asString());
  const bool isPlain = bytes && toBase64(*bytes) == a[0].text() && printableLines(*bytes) == *bytes;
  return isPlain ? HclValue::string(*bytes) : HclValue();
}

template <Kind To>
HclValue convertTo(const HclValues& a) {
  return convert(a[0], {To, std::vector<Type>(To > Kind::String ? 1 : 0)});
}

const Functions& otherFunctions() {
  using A = const HclValues&;
  static const Functions kFunctions{
      {"abs", {1, 1, [](A a) { return HclValue::number(std::abs(exactly(a[0]))); }}},
      {"ceil", {1, 1, [](A a) { return rounded(a[0], true); }}},
      {"floor", {1, 1, [](A a) { return rounded(a[0], false); }}},
      {"max", {1, kAnyNumber, [](A a) { return extreme(a, true); }}},
      {"min", {1, kAnyNumber, [](A a) { return extreme(a, false); }}},
      {"parseint", {2, 2, parseInt}},
      {"pow", {2, 2, power}},
      {"range", {1, 3, rangeOf}},
      {"signum",
       {1, 1,
        [](A a) { return HclValue::number(static_cast<double>(std::clamp<std::int64_t>(a[0].asInteger(), -1, 1))); }}},
      {"sum", {1, 1, sumOf}},
      {"tobool", {1, 1, convertTo<Kind::Bool>}},
      {"tolist", {1, 1, convertTo<Kind::List>}},
      {"tomap", {1, 1, convertTo<Kind::Map>}},
      {"tonumber", {1, 1, convertTo<Kind::Number>}},
      {"toset", {1, 1, convertTo<Kind::Set>}},
      {"tostring", {1, 1, convertTo<Kind::String>}},
      // sensitive() is left out, so that what it marks is unknown and cannot be printed.
      {"nonsensitive", {1, 1, [](A a) { return a[0]; }}},
      {"base64decode", {1, 1, decodeBase64}},
      {"base64encode", {1, 1, [](A a) { return HclValue::string(toBase64(a[0].asString())); }}},
      {"jsondecode", {1, 1, [](A a) { return decodeJson(a[0]); }}},
      {"jsonencode", {1, 1, [](A a) { return encodeJson(a[0]); }}},
      {"yamldecode", {1, 1, [](A a) { return decodeYaml(a[0]); }}},
      {"yamlencode", {1, 1, [](A a) { return encodeYaml(a[0]); }}},
      {"provider::kubernetes::manifest_decode", {1, 1, [](A a) { return decodeYaml(a[0]); }}},
      {"provider::kubernetes::manifest_decode_multi",
       {1, 1, [](A a) { return HclValue::sequence(Kind::Tuple, decodeManifests(a[0])); }}},
  };
  return kFunctions;
}

}  // namespace

HclValue callFunction(const std::string& name, const HclValues& arguments) {
  for (const Functions* functions : {&collectionFunctions(), &textFunctions(), &otherFunctions()}) {
    const auto found = functions->find(name);
    if (found == functions->end()) continue;
    require(arguments.size() >= found->second.leastArguments && arguments.size() <= found->second.mostArguments);
    return found->second.compute(arguments);
  }
  return {};
}

HclValue calculate(Operation operation, const HclValue& left, const HclValue& right) {
  const HclValue first = left.asNumber();
  const HclValue second = right.asNumber();
  const double a = *first.approximation();
  const double b = *second.approximation();
  const bool areExact = !first.isUnknown() && !second.isUnknown() && isShortBinary(a) && isShortBinary(b);
  double result = 0;
  switch (operation) {
    case Operation::Add: result = a + b; break;
    case Operation::Subtract: result = a - b; break;
    case Operation::Multiply: result = a * b; break;
    case Operation::Divide: result = a / b; break;
    default: return areExact && b != 0 ? HclValue::number(std::fmod(a, b) + 0.0) : HclValue();
  }
  // Where two approximations cancel out, what is left is only their error.
  if (!areExact && operation < Operation::Multiply && isNear(std::abs(a), std::abs(b)) && isNear(result, 0)) return {};
  const bool isRounded = operation == Operation::Divide && std::fma(result, b, -a) != 0;
  return HclValue::number(result, areExact && !isRounded && isShortBinary(result));
}

bool isNear(double left, double right) {
  return std::abs(left - right) <= 1e-9 * std::max({1.0, std::abs(left), std::abs(right)});
}

}  // namespace podberth::terraform
