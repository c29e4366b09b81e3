#include "lint/explain/answers.h"

#include <set>
#include <unordered_map>

#include "lint/input/environments.h"
#include "rules/checks/support/classes.h"
#include "rules/checks/support/landing.h"

namespace podberth {
namespace {

bool sameNames(const Strings& left, const Strings& right) {
  return std::set(left.begin(), left.end()) == std::set(right.begin(), right.end());
}

bool sameLanding(const Landing& left, const Landing& right) {
  return sameNames(left.fitting(), right.fitting()) && sameNames(left.preferred(), right.preferred());
}

// For a workload that environments share.
bool sameAnswer(const Answer& left, const Answer& right) {
  return *left.workload.pod == *right.workload.pod && left.workload.replicas == right.workload.replicas &&
         left.interruptions == right.interruptions && sameLanding(left.landing, right.landing);
}

// Unlike an evaluation's own, these keep every pool apart, however alike.
Pools* poolsOf(const Fleet* fleet, Evaluation& evaluation, Explanation& owner) {
  if (fleet == nullptr || !fleet->isKnown()) return nullptr;
  return owner.pools
      .emplace_back(std::make_unique<Pools>(fleet->pools(), evaluation.daemonSets(), evaluation.demands()))
      .get();
}

Landing landingOf(const Resolved& workload, Pools* pools) {
  return {pools, pools != nullptr ? &pools->reach(workload) : nullptr};
}

}  // namespace

std::shared_ptr<const Fits> Landing::fits() const {
  return pools != nullptr ? pools->fits(*reach) : std::make_shared<const Fits>();
}

Details Landing::refusals() const {
  if (pools == nullptr) return {};
  const auto all = fits();
  std::vector<std::size_t> refusing;
  for (std::size_t i = 0; i < all->size(); ++i) {
    if (!(*all)[i].fits()) refusing.push_back(i);
  }
  return refusalsOf(*pools, *all, refusing, refusing.size());
}

Explanation explain(const Corpus& corpus, const Setup& setup, const Fleet* oldFleet,
                    const std::optional<Pattern>& name) {
  Explanation explanation;
  std::vector<Answer>& answers = explanation.answers;
  std::unordered_map<const Workload*, std::vector<std::size_t>> given;
  Environments environments(corpus, setup);
  for (const FactsPtr& facts : environments.all()) {
    Evaluation& evaluation = *explanation.evaluations.emplace_back(environments.evaluate(facts));
    Pools* now = poolsOf(&evaluation.fleet(), evaluation, explanation);
    Pools* then = poolsOf(oldFleet, evaluation, explanation);
    if (oldFleet != nullptr && now == nullptr)
      throw InputError({}, "--against needs today's pools to compare with", "give them with --pools or in the policy");
    for (const Resolved& workload : evaluation.workloads()) {
      if (name && !name->matches(workload->object->name)) continue;
      Answer answer{workload, corpus.inputOf(*workload->object).path, isSwitchedOff(workload, setup.policy()),
                    landingOf(workload, now)};
      if (oldFleet != nullptr) answer.before = landingOf(workload, then);
      if (answer.before && sameLanding(*answer.before, answer.landing)) continue;
      answer.interruptions = interruptionsOf(workload, evaluation, now);
      std::vector<std::size_t>& earlier = given[workload.workload];
      if (std::ranges::any_of(earlier, [&](std::size_t i) { return sameAnswer(answers[i], answer); })) continue;
      earlier.push_back(answers.size());
      answers.push_back(std::move(answer));
    }
  }
  std::ranges::stable_sort(answers, {}, [](const Answer& answer) { return answer.workload->object->origin; });
  return explanation;
}

}  // namespace podberth
