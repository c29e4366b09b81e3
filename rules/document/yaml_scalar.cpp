#include "rules/document/yaml_scalar.h"

#include <array>
#include <cctype>
#include <charconv>
#include <limits>

#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr auto kTrueWords =
    std::to_array<std::string_view>({"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"});
constexpr auto kFalseWords =
    std::to_array<std::string_view>({"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"});
constexpr auto kNullWords = std::to_array<std::string_view>({"~", "null", "Null", "NULL"});
constexpr auto kNonFiniteWords = std::to_array<std::string_view>({".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"});

std::optional<Value> resolveInteger(std::string_view digits, bool negative) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const int marker = std::tolower(static_cast<unsigned char>(digits[1]));
    base = 8;
    if (marker == 'x') base = 16;
    if (marker == 'b') base = 2;
    if (base != 8 || marker == 'o') digits.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  if (!negative) return Value(value);
  if (value > std::uint64_t{std::numeric_limits<std::int64_t>::max()} + 1) return std::nullopt;
  return Value(static_cast<std::int64_t>(0 - value));
}

std::optional<Value> resolveNumber(std::string_view written) {
  if (written.starts_with("._")) return std::nullopt;
  std::string bare(written);
  std::erase(bare, '_');
  std::string_view digits = bare;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  if (contains(kNonFiniteWords, digits)) {
    Value nonFinite;
    nonFinite.kind = Value::Kind::Number;
    return nonFinite;
  }
  if (digits.empty() || (std::isdigit(static_cast<unsigned char>(digits[0])) == 0 && digits[0] != '.')) {
    return std::nullopt;
  }
  if (auto integer = resolveInteger(digits, negative)) return integer;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return Value::number(negative ? -value : value);
}

}  // namespace

std::optional<Value> resolvePlain(std::string_view text) {
  if (text.empty()) return Value();
  const char first = text[0];
  if ((first >= '0' && first <= '9') || first == '-' || first == '+' || first == '.') return resolveNumber(text);
  if (text.size() > 5 || !contains(std::string_view("yYnNtTfFoO~"), first)) return std::nullopt;
  if (contains(kTrueWords, text)) return Value(true);
  if (contains(kFalseWords, text)) return Value(false);
  if (contains(kNullWords, text)) return Value();
  return std::nullopt;
}

bool isSafePlain(std::string_view text) {
  const auto harmless = [](unsigned char c) { return std::isalnum(c) || contains(std::string_view("-_./~"), c); };
  if (resolvePlain(text) || !std::ranges::all_of(text, harmless)) return false;
  // Other readers take 2030-06-30 for a date.
  if (std::isdigit(static_cast<unsigned char>(text[0])) != 0) return !mentions(text, "-");
  return text[0] != '-' && text[0] != '.';
}

}  // namespace podberth
