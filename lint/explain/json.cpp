#include <array>

#include "lint/explain/answers.h"
#include "lint/report/json_stream.h"
#include "rules/schedule/wording.h"

namespace podberth {
namespace {

Value poolsValue(const Landing& landing, const Pod& pod) {
  Value pools = Value::list();
  const auto fits = landing.fits();
  const Strings everywhere = landing.unchecked(pod);
  const std::vector<std::size_t> preferred = fits->empty() ? std::vector<std::size_t>() : landing.reach->preferred();
  for (std::size_t i = 0; i < fits->size(); ++i) {
    const Fit& fit = (*fits)[i];
    Strings unchecked = fit.unchecked;
    unchecked.insert(unchecked.end(), everywhere.begin(), everywhere.end());
    pools.append(Value::map({{"name", landing.pools->at(i).name},
                             {"fits", fit.fits()},
                             {"reasons", Value::listOf(reasonTexts(fit))},
                             {"unchecked", Value::listOf(unchecked)},
                             {"preferred", std::ranges::binary_search(preferred, i)}}));
  }
  return pools;
}

Value answerValue(const Answer& answer) {
  const Workload& workload = *answer.workload;
  const Object& object = *workload.object;
  Value interruptions = Value::list();
  for (const Interruption& one : answer.interruptions)
    interruptions.append(Value::map({{"cause", one.cause}, {"protected", one.isProtected}, {"detail", one.detail}}));
  const bool countable = workload.lifetime != Lifetime::Template && !workload.isDaemon();
  Value value = Value::map({{"kind", object.kind},
                            {"namespace", object.inNamespace},
                            {"name", object.name},
                            {"path", workload.path.pointer()},
                            {"file", answer.file},
                            {"class", workload.className.empty() ? Value() : Value(workload.className)},
                            {"qosClass", nameOf(qosOf(*answer.workload.pod))},
                            {"requests", toValue(effectiveRequests(*answer.workload.pod))},
                            {"limits", toValue(effectiveLimits(*answer.workload.pod))},
                            {"replicas", countable ? Value::map({{"min", answer.workload.replicas.least},
                                                                 {"max", answer.workload.replicas.most}})
                                                   : Value()},
                            {"canStrand", !answer.switchedOff && !workload.isDaemon()}});
  value.set("pools", poolsValue(answer.landing, *answer.workload.pod));
  if (answer.before) value.set("poolsBefore", poolsValue(*answer.before, *answer.workload.pod));
  value.set("interruptions", std::move(interruptions));
  return value;
}

}  // namespace

void writeAnswersJson(const std::vector<Answer>& answers, const Terminal& out) {
  out.write("{\"workloads\": ");
  {
    JsonItems items(out);
    for (const Answer& answer : answers) items.add(answerValue(answer));
  }
  out.line("}");
}

void writeAnswersHtml(const std::vector<Answer>& answers, const Terminal& out) {
  static constexpr auto kParts = std::to_array<std::pair<std::string_view, std::string_view>>({
#include "embedded_map.inc"
  });
  const auto& [page, script] = std::pair(kParts[0].second, kParts[1].second);
  const std::size_t end = page.rfind("</body>");
  out.write(page.substr(0, end));
  // With no `<` in it, nothing that a user wrote can end the element that holds the data.
  out.write(R"(<script id="data" type="application/json">[)");
  for (const Answer& answer : answers) {
    out.write(&answer == answers.data() ? "\n" : ",\n");
    out.write(join(split(toJson(answerValue(answer)), '<'), "\\u003c"));
  }
  out.write("]</script>\n<script>\n");
  out.write(script);
  out.write("</script>\n");
  out.write(page.substr(end));
}

}  // namespace podberth
