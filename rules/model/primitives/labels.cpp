#include "rules/model/primitives/labels.h"

#include "rules/document/text.h"

namespace podberth {
namespace {

constexpr std::size_t kLongestLabel = 63;
constexpr std::size_t kLongestSubdomain = 253;

bool isLowerOrDigit(char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); }
bool isAlphanumeric(char c) { return isLowerOrDigit(c) || (c >= 'A' && c <= 'Z'); }

}  // namespace

Labels readLabels(const Value& map) {
  Labels labels;
  for (const Value& member : map.members()) labels.emplace(member.key, member.text);
  return labels;
}

Value toValue(const Labels& labels) {
  Value map = Value::map();
  for (const auto& [key, value] : labels) map.set(key, value);
  return map;
}

const std::string* valueOf(const Labels& labels, std::string_view key) {
  const auto found = labels.find(key);
  return found != labels.end() ? &found->second : nullptr;
}

bool hasLabel(const Labels& labels, std::string_view key, std::string_view value) {
  const std::string* found = valueOf(labels, key);
  return found != nullptr && *found == value;
}

std::string describe(const Labels& labels) {
  Strings pairs;
  for (const auto& [key, value] : labels) pairs.emplace_back(key).append("=").append(value);
  return join(pairs);
}

bool isRevisionLabel(std::string_view key) { return key == "pod-template-hash" || key == "controller-revision-hash"; }

bool isControllerLabel(std::string_view key) {
  return isRevisionLabel(key) || key == "statefulset.kubernetes.io/pod-name" || key == "apps.kubernetes.io/pod-index" ||
         key == "job-name" || key == "controller-uid" || key.starts_with("batch.kubernetes.io/");
}

bool isZoneOrRegionLabel(std::string_view key) {
  return (key.starts_with("topology.kubernetes.io/") || key.starts_with("failure-domain.beta.kubernetes.io/")) &&
         (key.ends_with("/zone") || key.ends_with("/region"));
}

bool isDnsSubdomain(std::string_view name) {
  if (name.empty() || name.size() > kLongestSubdomain) return false;
  char previous = '.';
  for (const char c : name) {
    const bool fits = isLowerOrDigit(c) || (c == '-' && previous != '.') || (c == '.' && isLowerOrDigit(previous));
    if (!fits) return false;
    previous = c;
  }
  return isLowerOrDigit(previous);
}

std::optional<std::string_view> labelKeyFault(std::string_view key) {
  const std::size_t slash = key.find('/');
  if (slash != std::string_view::npos) {
    if (!isDnsSubdomain(key.substr(0, slash))) return "must have a lower-case DNS name before its slash";
    key.remove_prefix(slash + 1);
  }
  if (key.empty()) return "must not be empty";
  return labelValueFault(key);
}

std::optional<std::string_view> labelValueFault(std::string_view value) {
  if (value.empty()) return std::nullopt;
  if (value.size() > kLongestLabel) return "must be 63 characters at most";
  const auto allowed = [](char c) { return isAlphanumeric(c) || c == '-' || c == '_' || c == '.'; };
  if (!std::ranges::all_of(value, allowed)) return "may hold only letters, digits, '-', '_' and '.'";
  if (!isAlphanumeric(value.front()) || !isAlphanumeric(value.back()))
    return "must start and end with a letter or digit";
  return std::nullopt;
}

}  // namespace podberth
