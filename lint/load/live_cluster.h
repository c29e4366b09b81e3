#pragma once

#include "lint/discovery/discovery.h"
#include "lint/source/options.h"

namespace podberth {

// Lists every kind that a rule reads with the user's own kubectl, and adds each as an input. It only reads, and never
// Secrets. A kind that cannot be listed is noted as withheld. Throws InputError if the cluster cannot be reached.
void addLiveCluster(const InputOptions& options, const Policy& policy, Discovery& discovery);
// Adds what only `why` reads: Events and ServiceAccounts, and with `ofNodes` the autoscalers' status and NodePools.
void addLiveHistory(const InputOptions& options, bool ofNodes, Discovery& discovery);

}  // namespace podberth
