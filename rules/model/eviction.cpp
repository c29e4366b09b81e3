#include "rules/model/eviction.h"

namespace podberth {

const Words& evictionKeys() {
  static const Words kKeys{kSafeToEvict, kSafeLocalVolumes, kDoNotDisrupt, kDoNotEvict, kDeschedulerEvict};
  return kKeys;
}

bool isPositiveDuration(std::string_view text) {
  static const Pattern kDuration(R"(\+?((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))+)");
  return text.find_first_of("123456789") != std::string_view::npos && kDuration.matches(text);
}

bool holdsAgainstClusterAutoscaler(const Labels& annotations) {
  return hasLabel(annotations, kSafeToEvict, "false") || hasLabel(annotations, kSafeToEvict, "on-completion");
}

bool holdsAgainstKarpenter(const Labels& annotations) {
  const std::string* value = valueOf(annotations, kDoNotDisrupt);
  return value != nullptr && (*value == "true" || isPositiveDuration(*value));
}

bool holdsNode(const Labels& annotations, Autoscaler autoscaler) {
  if (autoscaler == Autoscaler::None) return false;
  return (autoscaler != Autoscaler::Karpenter && holdsAgainstClusterAutoscaler(annotations)) ||
         (autoscaler != Autoscaler::ClusterAutoscaler && holdsAgainstKarpenter(annotations));
}

Annotation protectionFrom(Autoscaler autoscaler) {
  return autoscaler == Autoscaler::Karpenter ? Annotation{kDoNotDisrupt, "true"} : Annotation{kSafeToEvict, "false"};
}

}  // namespace podberth
