#pragma once

#include "lint/load/loaded_objects.h"

namespace podberth {

// Gives each finding on an object its file and line, and cuts its path back to a field that exists.
void locateFindings(const LoadedObjects& loaded, const Policy& policy, Findings& findings);

}  // namespace podberth
