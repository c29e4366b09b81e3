#include "lint/report/json_stream.h"
#include "lint/report/reports.h"

namespace podberth {
namespace {

Node findingNode(const Finding& finding) {
  const auto safety = finding.fix ? Node(finding.fix == Safety::Safe ? "safe" : "unsafe") : Node();
  return Node::map({{"rule", finding.rule->id},
                    {"severity", nameOf(finding.severity)},
                    {"message", finding.message()},
                    {"file", finding.location.file()},
                    {"line", finding.location.line},
                    {"column", finding.location.column},
                    {"kind", finding.kind()},
                    {"namespace", finding.inNamespace()},
                    {"name", finding.name()},
                    {"path", finding.path.pointer()},
                    {"fixable", finding.fix.has_value()},
                    {"fix", safety},
                    {"help", finding.help},
                    {"details", Node::listOf(finding.details)}});
}

Node summaryNode(const Summary& summary) {
  Node reasons = Node::map();
  for (const auto& [reason, names] : summary.skipped) reasons.set(describe(reason), names.size());
  return Node::map({{"files", summary.files},
                    {"objects", summary.objects},
                    {"workloads", summary.workloads},
                    {"skipped", summary.skippedCount()},
                    {"errors", summary.errors},
                    {"warnings", summary.warnings},
                    {"notes", summary.notes},
                    {"waived", summary.waived},
                    {"baselined", summary.baselined},
                    {"skippedBecause", reasons},
                    {"skippedRules", Node::listOf(summary.skippedRules)}});
}

}  // namespace

void writeJson(const Verdict& verdict, const Terminal& out) {
  out.write("{\"findings\": ");
  {
    JsonItems items(out);
    for (const Finding& finding : verdict.findings) items.add(findingNode(finding));
  }
  out.line(",\n\"summary\": " + toPrettyJson(summaryNode(verdict.summary)) + "}");
}

}  // namespace podberth
