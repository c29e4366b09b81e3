#pragma once

#include "rules/incidents/problem.h"
#include "rules/incidents/traces.h"

namespace podberth::incidents {

// The end of one pod, or of one of its containers.
struct Death {
  std::vector<ObjectKey> lineage;  // the Pod first
  const PodRecord* pod = nullptr;  // null if it is gone
  std::string node;
  std::string_view cause = "unknown";
  Killer killer = Killer::Unknown;
  std::string how;  // continues "pod web-0 on node-1"
  Time at = 0;
  std::string message;           // of whoever killed it
  const Event* event = nullptr;  // that has that message
  const Exit* exit = nullptr;
  Strings evidence;
};

// Empty for a Node that is null.
std::vector<Taint> noExecuteTaintsOf(const Record* node);
// Fills in the problem's detail and remedies, by joining the death to the manifests.
void explain(const Death& death, const Inquest& inquest, Problem& problem);

}  // namespace podberth::incidents
