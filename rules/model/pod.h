#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rules/document/path.h"
#include "rules/model/quantity.h"
#include "rules/model/selector.h"
#include "rules/model/taint.h"

namespace podberth {

inline constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
inline constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
inline constexpr std::int64_t kDefaultGraceSeconds = 30;

// A node selector term. Its conditions are ANDed, and with none it matches no node.
struct Term {
  Requirements labels;
  Requirements fields;
  Path path;

  auto operator<=>(const Term&) const = default;
  bool isEmpty() const { return labels.empty() && fields.empty(); }
};

struct Preference {
  std::int64_t weight = 0;
  Term term;

  auto operator<=>(const Preference&) const = default;
};

// A required pod anti-affinity that reaches the pod's own namespace.
struct AntiAffinity {
  std::string topologyKey;
  LabelSelector selector;
  Strings matchLabelKeys;
  Path path;

  auto operator<=>(const AntiAffinity&) const = default;
};

struct Container {
  enum class Role : std::uint8_t { App, Init, Sidecar };

  std::string name;
  Role role = Role::App;
  bool sizedAtRunTime = false;  // an operator will set requests and limits, equal
  Resources requests;
  Resources limits;
  Path resourcesPath;

  auto operator<=>(const Container&) const = default;
};

// What decides where a pod can run. Each path is where the field is written, or would be.
struct Pod {
  std::vector<Container> containers;  // init containers first, in order
  Path specPath;
  std::vector<Toleration> tolerations;
  Path tolerationsPath;
  Labels nodeSelector;
  Path nodeSelectorPath;
  std::optional<std::vector<Term>> required;  // ORed
  std::vector<Preference> preferred;
  Path nodeAffinityPath;
  std::vector<AntiAffinity> antiAffinity;
  std::string nodeName;  // only if set by hand

  Resources requests;                 // pod-level
  Resources limits;                   // pod-level
  bool hasPodLevelResources = false;  // even `resources: {}`, which Kubernetes 1.34 takes for BestEffort
  bool resizedLater = false;          // by a patch at run time
  Resources overhead;

  std::string runtimeClass;  // cleared once that class has been applied
  std::string priorityClass;
  std::int64_t graceSeconds = kDefaultGraceSeconds;
  bool hasDeadline = false;
  Strings localVolumes;  // hostPath and disk-backed emptyDir
  Strings unchecked;     // whatever else the scheduler weighs that no manifest can settle

  auto operator<=>(const Pod&) const = default;
};
using PodPtr = std::shared_ptr<const Pod>;

// Hands out one shared copy of equal pods, which keeps a cluster dump small. Safe across threads.
class PodTable {
 public:
  PodPtr intern(PodPtr pod);

 private:
  struct ByValue {
    bool operator()(const PodPtr& left, const PodPtr& right) const { return *left < *right; }
  };

  std::mutex mutex_;
  std::set<PodPtr, ByValue> pods_;
  PodPtr last_;
};

}  // namespace podberth
