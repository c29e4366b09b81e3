#pragma once

#include "lint/input/input.h"
#include "lint/render/charts.h"
#include "lint/setup.h"

namespace podberth {

// What the chart gives, less any part that is not here, which is noted as a gap. Throws InputError.
std::string renderChart(Input& input, ChartShelf& shelf, const Setup& setup);
// The lowest first, which is the chart's own if that is a folder.
Strings valuesFilesOf(const Input& input);
// Those and its inline values, as one tree.
Value mergedValues(const Input& input);
// The files of a chart's folder. Links are followed, but not out of `boundary`: such a link is listed itself.
Strings filesOfChart(const std::string& folder, const std::string& boundary);

}  // namespace podberth
