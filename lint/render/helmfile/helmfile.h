#pragma once

#include "lint/discovery/finder.h"

namespace podberth {

// Adds a chart for each release of each helmfile.
std::unique_ptr<Finder> helmfileFinder();

// Empty unless the file is a helmfile that installs something. Else the environments that it declares and has the
// values files for, of which there may be none. It runs no tool.
std::optional<Strings> helmfileEnvironments(const std::string& path);

}  // namespace podberth
