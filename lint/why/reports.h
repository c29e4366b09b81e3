#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lint/io/terminal.h"
#include "rules/diagnosis/diagnosis.h"

namespace podberth {

// Pods that share one diagnosis.
struct DiagnosedPods {
  std::vector<const Workload*> pods;
  const PodInfo& podInfo;
  const Diagnosis& diagnosis;
  const ClusterSnapshot& cluster;
};

// What is true of the pod whatever the filters say: gates, another scheduler, preemption, the scheduler's own words.
Strings notesOn(const Workload& pod, const DiagnosedPods& of);

// Writes each diagnosis as it comes, since one can name thousands of nodes.
class DiagnosisWriter {
 public:
  DiagnosisWriter() = default;
  DiagnosisWriter(const DiagnosisWriter&) = delete;
  DiagnosisWriter& operator=(const DiagnosisWriter&) = delete;
  virtual ~DiagnosisWriter() = default;

  virtual void write(const DiagnosedPods& one) = 0;
  // `unknown` names what the cluster would not list.
  virtual void finish(const Strings& unknown) = 0;
};

std::unique_ptr<DiagnosisWriter> textWriter(const Terminal& out, bool verbose);
std::unique_ptr<DiagnosisWriter> jsonWriter(const Terminal& out);

}  // namespace podberth
