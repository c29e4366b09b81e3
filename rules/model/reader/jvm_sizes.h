#pragma once

#include "rules/document/path.h"
#include "rules/model/pod.h"

namespace podberth {

// Spark and Flink size their pods from JVM settings, and not from `resources`.

// Adds the container of a driver or an executor, and the node selectors that the application's sparkConf gives.
void readSparkSettings(const Field& role, const Value& application, Pod& pod);
Container flinkContainer(const Field& role);

}  // namespace podberth
