#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "rules/document/value.h"

namespace podberth {

using Labels = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view kHostnameLabel = "kubernetes.io/hostname";
inline constexpr std::string_view kZoneLabel = "topology.kubernetes.io/zone";
inline constexpr std::string_view kArchLabel = "kubernetes.io/arch";
inline constexpr std::string_view kOsLabel = "kubernetes.io/os";
inline constexpr std::string_view kInstanceTypeLabel = "node.kubernetes.io/instance-type";

Labels readLabels(const Value& map);
Value toValue(const Labels& labels);
const std::string* valueOf(const Labels& labels, std::string_view key);
bool hasLabel(const Labels& labels, std::string_view key, std::string_view value);
// "a=b, c=d".
std::string describe(const Labels& labels);

// Why the API server would refuse the text, if it would.
std::optional<std::string_view> labelKeyFault(std::string_view key);
std::optional<std::string_view> labelValueFault(std::string_view value);
// Whether a built-in controller puts this label on its pods, with a value that no template shows.
bool isControllerLabel(std::string_view key);
// Those of them that tell one rollout's pods from the next's.
bool isRevisionLabel(std::string_view key);

// In today's spelling or the old one, failure-domain.beta.kubernetes.io.
bool isZoneOrRegionLabel(std::string_view key);

bool isDnsSubdomain(std::string_view name);

}  // namespace podberth
