#include "lint/report/json_stream.h"
#include "lint/report/reports.h"

namespace podberth {
namespace {

Value findingValue(const Finding& finding) {
  const auto safety = finding.fix ? Value(finding.fix == Safety::Safe ? "safe" : "unsafe") : Value();
  return Value::map({{"rule", finding.rule->id},
                     {"severity", nameOf(finding.severity)},
                     {"message", finding.message()},
                     {"file", finding.location.file()},
                     {"line", finding.location.line},
                     {"column", finding.location.column},
                     {"kind", finding.kind()},
                     {"namespace", finding.inNamespace()},
                     {"name", finding.name()},
                     {"environment", finding.environment.empty() ? Value() : Value(finding.environment)},
                     {"path", finding.path.pointer()},
                     {"fixable", finding.fix.has_value()},
                     {"fix", safety},
                     {"help", finding.help},
                     {"details", Value::listOf(linesOf(finding.details))}});
}

Value summaryValue(const Summary& summary) {
  Value reasons = Value::map();
  for (const auto& [reason, names] : summary.skipped) reasons.set(describe(reason), names.size());
  return Value::map({{"files", summary.files},
                     {"objects", summary.objects},
                     {"workloads", summary.workloads},
                     {"partial", summary.partial},
                     {"skipped", summary.skippedCount()},
                     {"notJudged", summary.notJudged},
                     {"errors", summary.errors},
                     {"warnings", summary.warnings},
                     {"notes", summary.notes},
                     {"waived", summary.waived},
                     {"baselined", summary.baselined},
                     {"skippedBecause", reasons},
                     {"skippedRules", Value::listOf(summary.skippedRules)}});
}

}  // namespace

void writeJson(const Verdict& verdict, const Terminal& out) {
  out.write("{\"findings\": ");
  {
    JsonItems items(out);
    for (const Finding& finding : verdict.findings) items.add(findingValue(finding));
  }
  out.line(",\n\"summary\": " + toPrettyJson(summaryValue(verdict.summary)) + "}");
}

}  // namespace podberth
