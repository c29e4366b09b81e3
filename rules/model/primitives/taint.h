#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "rules/document/path.h"
#include "rules/document/text.h"

namespace podberth {

inline constexpr std::string_view kNoSchedule = "NoSchedule";
inline constexpr std::string_view kNoExecute = "NoExecute";
inline constexpr std::string_view kPreferNoSchedule = "PreferNoSchedule";

const StringViews& taintEffects();

struct Taint {
  std::string key;
  std::string value;
  std::string effect;

  // "key=value:Effect". Malformed text still gives a taint, whose fault() says what is wrong.
  static Taint parse(std::string_view text);
  auto operator<=>(const Taint&) const = default;

  std::string text() const;
  std::optional<std::string> fault() const;
  bool repels() const { return effect == kNoSchedule || effect == kNoExecute; }
  // Set and cleared by Kubernetes or an autoscaler as a node's state changes.
  bool isTransient() const;
  // The narrowest toleration for it.
  Value toleration() const;
};

// What a cordon puts on a node.
const Taint& cordonTaint();

struct Toleration {
  enum class Test : std::uint8_t { Equal, Exists, Gt, Lt };

  std::string key;
  std::string value;
  std::string effect;
  Test test = Test::Equal;
  Path path;  // the root for one that the cluster adds
  std::optional<std::int64_t> seconds;

  static Toleration read(const Field& toleration);
  static Toleration of(const Taint& taint) { return {taint.key, taint.value, taint.effect}; }
  auto operator<=>(const Toleration&) const = default;

  bool tolerates(const Taint& taint) const;
  bool isWritten() const { return !path.isRoot(); }
  std::string text() const;
};

bool tolerated(const Taint& taint, std::span<const Toleration> tolerations);
std::string describe(std::span<const Taint> taints);

}  // namespace podberth
