#pragma once

#include <cstdint>
#include <string_view>

#include "rules/document/text.h"
#include "rules/model/primitives/labels.h"

// What managed Kubernetes services and node autoscalers put on nodes.
namespace podberth {

enum class Provider : std::uint8_t { None, Aks, Eks, Gke };

inline constexpr std::string_view kAksModeLabel = "kubernetes.azure.com/mode";
inline constexpr std::string_view kAksPriorityLabel = "kubernetes.azure.com/scalesetpriority";
inline constexpr std::string_view kEksCapacityLabel = "eks.amazonaws.com/capacityType";
inline constexpr std::string_view kGkeSpotLabel = "cloud.google.com/gke-spot";
inline constexpr std::string_view kGkePreemptibleLabel = "cloud.google.com/gke-preemptible";
inline constexpr std::string_view kGkeAcceleratorLabel = "cloud.google.com/gke-accelerator";
inline constexpr std::string_view kKarpenterCapacityLabel = "karpenter.sh/capacity-type";
inline constexpr std::string_view kComputeClassLabel = "cloud.google.com/compute-class";
inline constexpr std::string_view kNvidiaGpu = "nvidia.com/gpu";

// The labels that name a node's pool, the most telling first.
const StringViews& poolNameLabels();
// Each marks a node that its cloud can take back.
const Labels& spotLabels();
bool isSpot(const Labels& nodeLabels);
Provider providerOf(const Labels& nodeLabels);

// Whether nodes may well have this label although their pool's file does not list it.
bool mayBeUnlisted(std::string_view key, Provider provider);

}  // namespace podberth
