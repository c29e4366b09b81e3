#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rules/document/value.h"

namespace podberth {

// A Kubernetes quantity, exact to a billionth as the API server keeps it. Arithmetic saturates.
class Quantity {
 public:
  Quantity() = default;
  static std::optional<Quantity> parse(std::string_view text);
  // As the API server stores a resource amount: trimmed, rounded up to a thousandth, and null as zero.
  static std::optional<Quantity> read(const Value& value);
  static Quantity ofUnits(std::int64_t units);
  static Quantity ofMilli(std::int64_t milli);
  static Quantity ofMebibytes(std::int64_t mebibytes) { return ofUnits(mebibytes) * (std::int64_t{1} << 20); }

  // Both round up.
  std::int64_t milli() const;
  std::int64_t units() const;
  double approximately() const { return static_cast<double>(nanos_) / 1e9; }
  bool isPositive() const { return nanos_ > 0; }
  // The shortest exact spelling: 1500m, 2Gi, 200M.
  std::string text() const;

  Quantity operator+(Quantity other) const;
  Quantity operator-(Quantity other) const { return *this + Quantity(-other.nanos_); }
  Quantity operator*(std::int64_t factor) const;
  auto operator<=>(const Quantity&) const = default;

 private:
  __extension__ using Wide = __int128;
  explicit Quantity(Wide nanos);
  std::int64_t roundedUp(Wide unit) const;

  Wide nanos_ = 0;
};

inline constexpr std::string_view kCpu = "cpu";
inline constexpr std::string_view kMemory = "memory";
inline constexpr std::string_view kPods = "pods";

using Resources = std::map<std::string, Quantity, std::less<>>;

// Entries that are no quantity are left out; invalid-placement reports them.
Resources readResources(const Value& list);
Value toValue(const Resources& resources);
Quantity amountOf(const Resources& resources, std::string_view name);
void addTo(Resources& total, const Resources& more);
void raiseTo(Resources& total, const Resources& floor);
void lowerTo(Resources& total, const Resources& ceiling);
// For people: bytes may be rounded, as in 14.6Gi.
std::string showAmount(std::string_view resource, Quantity amount);
// "cpu 500m, memory 2Gi".
std::string describe(const Resources& resources);
// Such as nvidia.com/gpu: counted in whole units and never overcommitted.
bool isExtendedResource(std::string_view name);

// A count or a percentage, as in maxUnavailable.
struct IntOrPercent {
  std::int64_t value = 0;
  bool percent = false;

  static std::optional<IntOrPercent> read(const Value& entry);
  std::int64_t roundedUp(std::int64_t total) const { return percent ? ((value * total) + 99) / 100 : value; }
  std::int64_t roundedDown(std::int64_t total) const { return percent ? value * total / 100 : value; }
  std::string text() const { return std::to_string(value) + (percent ? "%" : ""); }
};

// A replica or node count, held to Kubernetes' 32 bits so that sums and products cannot overflow.
std::int64_t asCount(std::int64_t value);
std::optional<std::int64_t> readCount(const Value& entry);

}  // namespace podberth
