#include <optional>

#include "lint/report/json_stream.h"
#include "lint/why/reports.h"

namespace podberth {
namespace {

class JsonCases final : public DiagnosisWriter {
 public:
  explicit JsonCases(const Terminal& out) : out_(out) {
    out_.write("{\"pods\": ");
    items_.emplace(out_);
  }

  void write(const DiagnosedPods& one) override {
    const std::string shared = sharedMembers(one);
    for (const Workload* pod : one.pods) {
      std::string own = toJson(Value::map({{"namespace", pod->object->effectiveNamespace()},
                                           {"name", pod->object->name},
                                           {"lostNode", pod->wait ? Value() : Value(pod->node())},
                                           {"notes", Value::listOf(notesOn(*pod, one))}}));
      own.back() = ',';
      items_->addText(own + shared);
    }
  }

  void finish(const Strings& unknown) override {
    items_.reset();
    out_.line(",\n\"unknown\": " + toJson(Value::listOf(unknown)) + "}");
  }

 private:
  // Written straight to text: a tree of thousands of names for each of a thousand pods would take seconds.
  static void appendNames(std::string& text, const std::vector<NodeIndex>& nodes, const ClusterSnapshot& cluster) {
    text += '[';
    for (const NodeIndex& node : nodes) {
      if (&node != nodes.data()) text += ',';
      appendJsonString(text, cluster[node].name);
    }
    text += ']';
  }

  // Up to and with the closing brace.
  static std::string sharedMembers(const DiagnosedPods& one) {
    const NodeStatuses& statuses = one.diagnosis.statuses;
    std::string text = "\"fits\":";
    appendNames(text, statuses.fits, one.cluster);
    text += ",\"refusals\":[";
    for (const RefusingNodes& refusal : statuses.refusals) {
      text.append(&refusal == statuses.refusals.data() ? "" : ",")
          .append("{\"filter\":")
          .append(inQuotes(filterOf(refusal.reason)))
          .append(",\"nodes\":");
      appendNames(text, refusal.nodes, one.cluster);
      text.append(",\"detail\":").append(inQuotes(describe(refusal, one.cluster))).append("}");
    }
    Value scaleUps = Value::list();
    for (const ScaleUp& scaleUp : one.diagnosis.scaleUps)
      scaleUps.append(Value::map(
          {{"pool", scaleUp.nodeGroup->pool->name}, {"helps", scaleUp.helps()}, {"detail", describe(scaleUp)}}));
    Value remedies = Value::list();
    for (const Remedy& remedy : one.diagnosis.remedies) remedies.append(describe(remedy));
    return text + "]," +
           toJson(
               Value::map(
                   {{"unchecked", Value::listOf(statuses.unchecked)}, {"scaleUp", scaleUps}, {"remedies", remedies}}))
               .substr(1);
  }

  const Terminal& out_;
  std::optional<JsonItems> items_;
};

}  // namespace

std::unique_ptr<DiagnosisWriter> jsonWriter(const Terminal& out) { return std::make_unique<JsonCases>(out); }

}  // namespace podberth
