#pragma once

#include "lint/options.h"

// Each throws InputError for wrong usage or a bad policy.
namespace podberth {

Exit runLint(const Options& options);
Exit runFix(const Options& options);
Exit runExplain(const Options& options);
Exit runPools(const Options& given);
Exit runRules(const Options& options);
Exit runInit(const Options& given);

// Prints what the pool importers had to leave unknown.
void tellNotices(const LoadedPolicy& loaded);

}  // namespace podberth
