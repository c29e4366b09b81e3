#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lint/input/corpus.h"
#include "lint/io/terminal.h"
#include "rules/schedule/interruption.h"
#include "rules/schedule/resources.h"

namespace podberth {

// Where a pod can land. Workloads with the same placement share one.
struct Landing {
  bool poolsKnown = false;
  Strings pools;
  std::vector<Fit> fits;  // one for each pool
  Strings fitting;
  Strings preferred;
  Strings refusals;  // as lines of text
};

struct Answer {
  const Workload* workload = nullptr;
  std::string file;
  PodPtr pod;
  Replicas replicas;
  bool switchedOff = false;
  std::shared_ptr<const Landing> landing;
  std::shared_ptr<const Landing> before;  // with --against
  std::vector<Interruption> interruptions;

  // It will have Pending pods, which a DaemonSet or a workload that is switched off will not.
  bool isStranded() const {
    return landing->poolsKnown && landing->fitting.empty() && !switchedOff && !workload->isDaemon();
  }
};

// With `oldPolicy`, only the workloads whose pools or preference differ under it.
std::vector<Answer> answersFor(const Corpus& corpus, const Policy& policy, const Policy* oldPolicy,
                               const std::optional<Pattern>& name);

void writeAnswersText(const std::vector<Answer>& answers, bool compared, bool verbose, const Terminal& out);
void writeAnswersJson(const std::vector<Answer>& answers, const Terminal& out);
void writeAnswersHtml(const std::vector<Answer>& answers, const Terminal& out);

}  // namespace podberth
