#include "lint/explain/answers.h"

#include <set>
#include <unordered_map>

#include "lint/input/scopes.h"
#include "rules/checks/support/classes.h"
#include "rules/checks/support/landing.h"

namespace podberth {
namespace {

// Unlike a Survey's own cluster, this one keeps every pool apart, however alike.
class Lander {
 public:
  Lander(const std::vector<Pool>* pools, const Inventory& inventory) {
    if (pools != nullptr) cluster_.emplace(*pools, inventory.daemonSets());
  }

  const Cluster* cluster() const { return cluster_ ? &*cluster_ : nullptr; }

  std::shared_ptr<const Landing> landingOf(const Workload& workload) {
    if (!cluster_) return unknown_;
    const Reach& reach = cluster_->reach(workload);
    std::shared_ptr<const Landing>& known = known_[&reach];
    if (known) return known;
    Landing landing{.poolsKnown = true,
                    .fits = reach.fits,
                    .fitting = cluster_->namesOf(reach.fitting),
                    .preferred = cluster_->namesOf(reach.preferred())};
    std::vector<std::size_t> refusing;
    for (std::size_t i = 0; i < reach.fits.size(); ++i) {
      landing.pools.push_back(cluster_->pools()[i].name);
      if (!reach.fits[i].fits()) refusing.push_back(i);
    }
    landing.refusals = refusalLines(*cluster_, reach, refusing, refusing.size());
    return known = std::make_shared<const Landing>(std::move(landing));
  }

 private:
  std::optional<Cluster> cluster_;
  std::shared_ptr<const Landing> unknown_ = std::make_shared<const Landing>();
  std::unordered_map<const Reach*, std::shared_ptr<const Landing>> known_;
};

bool sameNames(const Strings& left, const Strings& right) {
  return std::set(left.begin(), left.end()) == std::set(right.begin(), right.end());
}

}  // namespace

std::vector<Answer> answersFor(const Corpus& corpus, const Policy& policy, const Policy* oldPolicy,
                               const std::optional<Pattern>& name) {
  std::vector<Answer> answers;
  for (const Scope& scope : scopesOf(corpus)) {
    const Survey survey(scope.objects, policy, Survey::View::Files);
    if (!policy.poolsGiven) survey.requireRemovedPools();
    if (oldPolicy != nullptr && !survey.hasPools())
      throw InputError({}, "--against needs today's pools to compare with", "give them with --pools or in the policy");
    Lander now(survey.hasPools() ? &survey.pools() : nullptr, survey.inventory());
    Lander then(oldPolicy != nullptr ? &oldPolicy->pools : nullptr, survey.inventory());
    for (const Object* object : scope.subjects) {
      if (!survey.inventory().speaksForItself(*object) || (name && !name->matches(object->name))) continue;
      for (const Workload& workload : object->workloads) {
        Answer answer{&workload,         corpus.inputOf(*object).path,    workload.pod,
                      workload.replicas, isSwitchedOff(workload, policy), now.landingOf(workload)};
        if (oldPolicy != nullptr) {
          answer.before = then.landingOf(workload);
          if (sameNames(answer.before->fitting, answer.landing->fitting) &&
              sameNames(answer.before->preferred, answer.landing->preferred))
            continue;
        }
        answer.interruptions = interruptionsOf(workload, policy, survey.inventory(), now.cluster());
        answers.push_back(std::move(answer));
      }
    }
  }
  std::ranges::stable_sort(answers, {}, [](const Answer& answer) { return answer.workload->object->origin; });
  return answers;
}

}  // namespace podberth
