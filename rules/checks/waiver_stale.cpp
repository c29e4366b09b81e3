#include "rules/checks/catalog.h"

namespace podberth {

const Rule kWaiverStale{
    .id = "waiver-stale",
    .severity = Severity::Warning,
    .summary = "A waiver or an ignore comment has expired, names no rule, or waives nothing.",
    .explanation =
        "A forgotten waiver hides the next real finding. One that merely waives nothing in this input is a note, since "
        "its objects may be elsewhere. Only the linter reports this.",
    .remedy = "Remove it, or extend its `until`.",
};

}  // namespace podberth
