#include <array>

#include "lint/explain/answers.h"
#include "lint/report/json_stream.h"

namespace podberth {
namespace {

Node amountsNode(const Resources& amounts) {
  Node node = Node::map();
  for (const auto& [name, amount] : amounts) node.set(name, amount.text());
  return node;
}

Node poolsNode(const Landing& landing, const Pod& pod) {
  Node pools = Node::list();
  for (std::size_t i = 0; i < landing.pools.size(); ++i) {
    const Fit& fit = landing.fits[i];
    Strings unchecked = fit.unchecked;
    unchecked.insert(unchecked.end(), pod.unchecked.begin(), pod.unchecked.end());
    pools.append(Node::map({{"name", landing.pools[i]},
                            {"fits", fit.fits()},
                            {"reasons", Node::listOf(fit.reasonTexts())},
                            {"unchecked", Node::listOf(unchecked)},
                            {"preferred", contains(landing.preferred, landing.pools[i])}}));
  }
  return pools;
}

Node answerNode(const Answer& answer) {
  const Workload& workload = *answer.workload;
  const Object& object = *workload.object;
  Node interruptions = Node::list();
  for (const Interruption& one : answer.interruptions)
    interruptions.append(Node::map({{"cause", one.cause}, {"protected", one.isProtected}, {"detail", one.detail}}));
  const bool countable = workload.lifetime != Lifetime::Template && !workload.isDaemon();
  Node node = Node::map(
      {{"kind", object.kind},
       {"namespace", object.inNamespace},
       {"name", object.name},
       {"path", workload.path.pointer()},
       {"file", answer.file},
       {"class", workload.className.empty() ? Node() : Node(workload.className)},
       {"qosClass", nameOf(qosOf(*answer.pod))},
       {"requests", amountsNode(effectiveRequests(*answer.pod))},
       {"limits", amountsNode(effectiveLimits(*answer.pod))},
       {"replicas", countable ? Node::map({{"min", answer.replicas.least}, {"max", answer.replicas.most}}) : Node()},
       {"canStrand", !answer.switchedOff && !workload.isDaemon()}});
  node.set("pools", poolsNode(*answer.landing, *answer.pod));
  if (answer.before) node.set("poolsBefore", poolsNode(*answer.before, *answer.pod));
  node.set("interruptions", std::move(interruptions));
  return node;
}

}  // namespace

void writeAnswersJson(const std::vector<Answer>& answers, const Terminal& out) {
  out.write("{\"workloads\": ");
  {
    JsonItems items(out);
    for (const Answer& answer : answers) items.add(answerNode(answer));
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
    out.write(join(split(toJson(answerNode(answer)), '<'), "\\u003c"));
  }
  out.write("]</script>\n<script>\n");
  out.write(script);
  out.write("</script>\n");
  out.write(page.substr(end));
}

}  // namespace podberth
