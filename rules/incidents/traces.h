#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// The words in which Kubernetes and its add-ons say that they stopped or refused a pod.
namespace podberth::incidents {

enum class Killer : std::uint8_t {
  Unknown,
  Scheduler,
  TaintManager,
  Kubelet,
  StorageLimit,
  Admission,
  Probe,
  Deadline,
  NodeLoss,
  Spot,
  ClusterAutoscaler,
  Karpenter,
  Vpa,
  Descheduler,
  EvictionApi,
};

struct Trace {
  // Of an Event, a Pod's status or its DisruptionTarget; on a Node, also a taint's key. Empty for any.
  std::string_view reason;
  std::string_view says;    // a part of the message
  std::string_view source;  // a part of the name of whoever wrote the Event
  std::string_view cause;
  Killer killer;
  std::string_view how;  // continues "pod web-0 on node-1"
};

// In both, the first that matches is the most telling. Null if none does.
const Trace* podTrace(std::string_view reason, std::string_view message, std::string_view source = {});
// What was happening to a Node, and so to its pods.
const Trace* nodeTrace(std::string_view reason, std::string_view message = {});

// The cause of a FailedCreate.
std::string_view causeOfRefusal(std::string_view message);

}  // namespace podberth::incidents
