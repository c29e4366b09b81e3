#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lint/io/terminal.h"
#include "rules/diagnosis/diagnosis.h"

namespace podberth {

// Pods that share one diagnosis.
struct Case {
  std::vector<const Workload*> pods;
  const PodInfo& podInfo;
  const Diagnosis& diagnosis;
  const ClusterSnapshot& cluster;
};

// What is true of the pod whatever the filters say: gates, another scheduler, preemption, the scheduler's own words.
Strings notesOn(const Workload& pod, const Case& of);

// Writes each case as it comes, since one can name thousands of nodes.
class CaseWriter {
 public:
  CaseWriter() = default;
  CaseWriter(const CaseWriter&) = delete;
  CaseWriter& operator=(const CaseWriter&) = delete;
  virtual ~CaseWriter() = default;

  virtual void write(const Case& one) = 0;
  // `unknown` names what the cluster would not list.
  virtual void finish(const Strings& unknown) = 0;
};

std::unique_ptr<CaseWriter> textWriter(const Terminal& out, bool verbose);
std::unique_ptr<CaseWriter> jsonWriter(const Terminal& out);

}  // namespace podberth
