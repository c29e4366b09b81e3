#pragma once

#include "lint/io/terminal.h"
#include "rules/plan/plan.h"

namespace podberth {

struct PlanReport {
  Plan& plan;
  const Policy& policy;
  std::size_t notJudged = 0;  // things in the input that make pods, and were not counted
};

void writePlanText(const PlanReport& report, bool verbose, const Terminal& out);
Value planValue(const PlanReport& report);
void writePlanHtml(const PlanReport& report, const Terminal& out);
void writePlanManifests(Plan& plan, const Terminal& out);

}  // namespace podberth
