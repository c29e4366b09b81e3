#include "rules/model/eviction.h"

#include <cstdlib>

namespace podberth {

const StringViews& evictionKeys() {
  static const StringViews kKeys{kSafeToEvict, kSafeLocalVolumes, kDoNotDisrupt, kDoNotEvict, kDeschedulerEvict};
  return kKeys;
}

std::optional<double> secondsIn(std::string_view duration) {
  static const Pattern kDuration(R"(\+?((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)");
  static const std::map<std::string_view, double> kUnits{{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
                                                         {"s", 1},     {"m", 60},    {"h", 3600}};
  if (!kDuration.matches(duration)) return std::nullopt;
  if (duration.starts_with('+')) duration.remove_prefix(1);
  double total = 0;
  while (!duration.empty()) {
    const std::string number(duration.substr(0, duration.find_first_not_of("0123456789.")));
    duration.remove_prefix(number.size());
    const std::string_view unit = duration.substr(0, duration.find_first_of("0123456789."));
    duration.remove_prefix(unit.size());
    total += std::strtod(number.c_str(), nullptr) * kUnits.at(unit);
  }
  return total > 0 ? std::optional(total) : std::nullopt;
}

bool holdsAgainstClusterAutoscaler(const Labels& annotations) {
  return hasLabel(annotations, kSafeToEvict, "false") || hasLabel(annotations, kSafeToEvict, "on-completion");
}

bool holdsAgainstKarpenter(const Labels& annotations) {
  const std::string* value = valueOf(annotations, kDoNotDisrupt);
  return value != nullptr && (*value == "true" || secondsIn(*value));
}

bool holdsNode(const Labels& annotations, AutoscalerKind autoscaler) {
  if (autoscaler == AutoscalerKind::None) return false;
  return (autoscaler != AutoscalerKind::Karpenter && holdsAgainstClusterAutoscaler(annotations)) ||
         (autoscaler != AutoscalerKind::ClusterAutoscaler && holdsAgainstKarpenter(annotations));
}

Annotation protectionFrom(AutoscalerKind autoscaler) {
  return autoscaler == AutoscalerKind::Karpenter ? Annotation{kDoNotDisrupt, "true"}
                                                 : Annotation{kSafeToEvict, "false"};
}

}  // namespace podberth
