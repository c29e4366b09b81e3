#include "rules/model/pod.h"

namespace podberth {

PodPtr PodTable::intern(PodPtr pod) {
  std::unique_lock lock(mutex_);
  // A dump lists replicas one after another.
  if (const PodPtr last = last_) {
    lock.unlock();
    if (*last == *pod) return last;
    lock.lock();
  }
  return last_ = *pods_.insert(std::move(pod)).first;
}

}  // namespace podberth
