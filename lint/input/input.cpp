#include "lint/input/input.h"

namespace podberth {

std::string_view describe(SkipReason reason) {
  switch (reason) {
    case SkipReason::NotKubernetes: return "not Kubernetes";
    case SkipReason::Template: return "unrendered template";
    case SkipReason::Fragment: return "patch fragment";
    case SkipReason::Excluded: return "excluded by the policy";
    case SkipReason::Ignored: return "ignored by git";
    case SkipReason::Owned: return "judged through its controller";
    case SkipReason::Finished: return "finished Pod";
    case SkipReason::UnusedValues: return "values that neither --values nor the policy's charts name";
    case SkipReason::Withheld: return "unknown, since the cluster would not list it";
    case SkipReason::Undecided: break;
  }
  return "placement filled in later";
}

}  // namespace podberth
