#pragma once

#include <optional>
#include "lint/io/paths.h"
#include "lint/source/boundary.h"
#include "rules/document/text.h"
#include "rules/document/value.h"

namespace podberth {

// What can be told of a Helm chart from its folder.

bool isChart(const fs::path& folder);
// Chart.yaml, with the dependencies of any requirements.yaml. Null if it cannot be read.
Value readChartFile(const std::string& folder);
// Links are followed, but not out of `boundary`: such a link is listed itself.
Strings filesOfChart(const std::string& folder, const Boundary& boundary);
// The folder or archive under its charts/ that supplies this dependency.
std::optional<std::string> heldDependency(const std::string& folder, const Value& dependency);
// The chart that this dependency's file:// repository names.
std::optional<std::string> linkedDependency(const std::string& folder, const Value& dependency);
// Those, at any depth.
Strings linkedDependencies(const std::string& folder, const Boundary& boundary);
// Files of Kubernetes objects that lie in its folder, and that helm does not render.
Strings manifestsBesideChart(const std::string& folder, const Boundary& boundary);

}  // namespace podberth
