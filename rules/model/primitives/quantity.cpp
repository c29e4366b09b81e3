#include "rules/model/primitives/quantity.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <limits>

#include "rules/document/text.h"

namespace podberth {
namespace {

__extension__ using Wide = __int128;

constexpr Wide kNano = 1'000'000'000;
constexpr Wide kMilli = kNano / 1000;
constexpr Wide kLargest = Wide{std::numeric_limits<std::int64_t>::max()} * kNano;
constexpr auto kBinarySuffixes = std::to_array<std::string_view>({"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"});
constexpr auto kDecimalSuffixes = std::to_array<std::string_view>({"n", "u", "m", "", "k", "M", "G", "T", "P", "E"});

struct Scale {
  std::int64_t powerOfTen = 0;
  std::size_t powerOf1024 = 0;
};

std::optional<Scale> scaleOf(std::string_view suffix) {
  for (std::size_t i = 0; i < kBinarySuffixes.size(); ++i) {
    if (suffix == kBinarySuffixes[i]) return Scale{.powerOf1024 = i + 1};
  }
  for (std::size_t i = 0; i < kDecimalSuffixes.size(); ++i) {
    if (suffix == kDecimalSuffixes[i]) return Scale{.powerOfTen = (3 * static_cast<std::int64_t>(i)) - 9};
  }
  const auto exponent = suffix[0] == 'e' || suffix[0] == 'E' ? parseInteger(suffix.substr(1)) : std::nullopt;
  if (!exponent) return std::nullopt;
  return Scale{.powerOfTen = static_cast<std::int32_t>(*exponent)};
}

std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

void multiplyBy1024(std::string& digits) {
  int carry = 0;
  for (std::size_t i = digits.size(); i-- > 0; carry /= 10) {
    carry += (digits[i] - '0') * 1024;
    digits[i] = static_cast<char>('0' + (carry % 10));
  }
  digits.insert(0, std::to_string(carry));
}

// digits x 10^exponent, rounded up.
Wide scaled(std::string_view digits, std::int64_t exponent) {
  const auto dropped = static_cast<std::size_t>(std::clamp<std::int64_t>(-exponent, 0, std::ssize(digits)));
  const std::string_view kept = digits.substr(0, digits.size() - dropped);
  Wide value = 0;
  for (const char digit : kept) value = std::min((value * 10) + (digit - '0'), kLargest);
  for (; exponent > 0 && value > 0 && value < kLargest; --exponent) value *= 10;
  return value + (digits.find_first_not_of('0', kept.size()) != std::string_view::npos ? 1 : 0);
}

// A few digits and one of the everyday suffixes, as nearly every amount is written.
std::optional<Wide> parseCommon(std::string_view text) {
  static constexpr auto kUnits = std::to_array<std::pair<std::string_view, Wide>>(
      {{"", kNano}, {"m", kMilli}, {"Mi", kNano << 20}, {"Gi", kNano << 30}, {"Ki", kNano << 10}});
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const auto* const unit =
      std::ranges::find(kUnits, std::string_view(end, text.end()), &std::pair<std::string_view, Wide>::first);
  return error == std::errc() && unit != kUnits.end() ? std::optional(number * unit->second) : std::nullopt;
}

}  // namespace

Quantity::Quantity(Wide nanos) : nanos_(std::clamp(nanos, -kLargest, kLargest)) {}
Quantity Quantity::ofUnits(std::int64_t units) { return Quantity(units * kNano); }
Quantity Quantity::ofMilli(std::int64_t milli) { return Quantity(milli * kMilli); }

std::optional<Quantity> Quantity::parse(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (const auto nanos = parseCommon(text)) return Quantity(*nanos);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string digits(takeDigits(text));
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = takeDigits(text);
  }
  const auto scale = scaleOf(text);
  if (!scale) return std::nullopt;
  digits += fraction;
  // With no digits Kubernetes reads zero, except where it turns to arbitrary precision.
  if (digits.empty() && (scale->powerOf1024 > 4 || scale->powerOfTen < -9)) return std::nullopt;
  for (std::size_t i = 0; i < scale->powerOf1024; ++i) multiplyBy1024(digits);
  const Wide nanos = scaled(digits, scale->powerOfTen + 9 - std::ssize(fraction));
  return Quantity(negative ? -nanos : nanos);
}

std::optional<Quantity> Quantity::read(const Value& value) {
  if (value.isNull()) return Quantity();
  const auto exact = value.isCollection() ? std::nullopt : parse(trim(value.text));
  if (!exact) return std::nullopt;
  const Wide rest = exact->nanos_ % kMilli;
  return rest == 0 ? exact : Quantity(exact->nanos_ - rest + (rest > 0 ? kMilli : -kMilli));
}

std::int64_t Quantity::roundedUp(Wide unit) const {
  constexpr Wide kMost = std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::clamp((nanos_ / unit) + (nanos_ % unit > 0 ? 1 : 0), -kMost, kMost));
}

std::int64_t Quantity::milli() const { return roundedUp(kMilli); }
std::int64_t Quantity::units() const { return roundedUp(kNano); }
Quantity Quantity::operator+(Quantity other) const { return Quantity(nanos_ + other.nanos_); }

Quantity Quantity::operator*(std::int64_t factor) const {
  Wide product = 0;
  if (__builtin_mul_overflow(nanos_, factor, &product))
    return Quantity((nanos_ < 0) == (factor < 0) ? kLargest : -kLargest);
  return Quantity(product);
}

std::string Quantity::text() const {
  if (nanos_ == 0) return "0";
  Wide value = nanos_;
  std::size_t decimal = 0;
  for (; decimal + 1 < kDecimalSuffixes.size() && value % 1000 == 0; ++decimal) value /= 1000;
  std::string best = fmt::format("{}{}", value, kDecimalSuffixes[decimal]);
  if (nanos_ % kNano != 0) return best;
  value = nanos_ / kNano;
  for (std::size_t binary = 0; binary < kBinarySuffixes.size() && value % 1024 == 0; ++binary) {
    value /= 1024;
    std::string spelling = fmt::format("{}{}", value, kBinarySuffixes[binary]);
    if (spelling.size() <= best.size()) best = std::move(spelling);
  }
  return best;
}

Resources readResources(const Value& list) {
  Resources resources;
  for (const Value& entry : list.members()) {
    if (const auto amount = Quantity::read(entry)) resources.emplace(entry.key, *amount);
  }
  return resources;
}

Value toValue(const Resources& resources) {
  Value value = Value::map();
  for (const auto& [name, amount] : resources) value.set(name, amount.text());
  return value;
}

Quantity amountOf(const Resources& resources, std::string_view name) {
  const auto found = resources.find(name);
  return found != resources.end() ? found->second : Quantity();
}

void addTo(Resources& total, const Resources& more) {
  for (const auto& [name, amount] : more) total[name] = total[name] + amount;
}

void lowerTo(Resources& total, const Resources& ceiling) {
  for (auto& [name, amount] : total) amount = std::min(amount, amountOf(ceiling, name));
}

void raiseTo(Resources& total, const Resources& floor) {
  for (const auto& [name, amount] : floor) total[name] = std::max(total[name], amount);
}

std::string showAmount(std::string_view resource, Quantity amount) {
  constexpr std::size_t kReadable = 7;
  const bool bytes = mentions(resource, kMemory) || mentions(resource, "storage") || mentions(resource, "hugepages-");
  if (!bytes) return amount.milli() % 1000 == 0 ? std::to_string(amount.units()) : fmt::format("{}m", amount.milli());
  std::string exact = amount.text();
  const double mebibytes = static_cast<double>(amount.units()) / (1 << 20);
  if (exact.size() <= kReadable || mebibytes < 1) return exact;
  return mebibytes < 1024 ? fmt::format("{:.1f}Mi", mebibytes) : fmt::format("{:.2f}Gi", mebibytes / 1024);
}

std::string describe(const Resources& resources) {
  Strings parts;
  for (const auto& [name, amount] : resources) parts.push_back(name + " " + showAmount(name, amount));
  return join(parts);
}

bool isExtendedResource(std::string_view name) { return mentions(name, "/") && !mentions(name, "kubernetes.io/"); }

std::optional<IntOrPercent> IntOrPercent::read(const Value& entry) {
  const bool percent = entry.text.ends_with('%');
  const auto value = parseInteger(std::string_view(entry.text).substr(0, entry.text.size() - (percent ? 1 : 0)));
  if (!value) return std::nullopt;
  return IntOrPercent{asCount(*value), percent};
}

std::int64_t asCount(std::int64_t value) {
  return std::clamp<std::int64_t>(value, 0, std::numeric_limits<std::int32_t>::max());
}

std::optional<std::int64_t> readCount(const Value& entry) {
  const auto value = entry.integer();
  return value ? std::optional(asCount(*value)) : std::nullopt;
}

}  // namespace podberth
