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

}  // namespace podberth
