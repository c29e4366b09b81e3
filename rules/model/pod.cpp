#include "rules/model/pod.h"

namespace podberth {

PodPtr PodTable::intern(PodPtr pod, const PodPtr& likely) {
  if (likely && *likely == *pod) return likely;
  const std::scoped_lock lock(mutex_);
  return *pods_.insert(std::move(pod)).first;
}

}  // namespace podberth
