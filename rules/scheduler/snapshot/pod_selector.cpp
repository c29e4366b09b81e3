#include "rules/scheduler/snapshot/pod_selector.h"

namespace podberth {

PodSelector::PodSelector(const PodTerm& term, const PodTraits& owner)
    : labels_(term.selector), home_(owner.inNamespace), term_(&term) {
  // The API server has done this to a stored Pod, with the labels that it had then.
  if (owner.pod->isAdmitted) return;
  requireOwn(term.matchLabelKeys, Operator::In, *owner.labels);
  requireOwn(term.mismatchLabelKeys, Operator::NotIn, *owner.labels);
}

PodSelector::PodSelector(const Spread& spread, const PodTraits& owner)
    : labels_(spread.selector), home_(owner.inNamespace) {
  requireOwn(spread.matchLabelKeys, Operator::In, *owner.labels);
}

void PodSelector::requireOwn(const Strings& keys, Operator op, const Labels& own) {
  for (const std::string& key : keys) {
    if (const std::string* value = valueOf(own, key); value != nullptr && labels_)
      addUnique(labels_->requirements, {key, op, {*value}});
  }
}

bool PodSelector::staysInItsNamespace() const {
  return term_ == nullptr ||
         (!term_->namespaceSelector && std::ranges::count(term_->namespaces, home_) == std::ssize(term_->namespaces));
}

Truth PodSelector::reaches(std::string_view inNamespace, const ClusterFacts& facts) const {
  if (staysInItsNamespace()) return inNamespace == home_ ? Truth::Yes : Truth::No;
  if (contains(term_->namespaces, inNamespace)) return Truth::Yes;
  if (!term_->namespaceSelector) return Truth::No;
  const std::string name(inNamespace);
  Truth truth = Truth::Yes;
  for (const Requirement& one : term_->namespaceSelector->requirements) {
    const bool byName = one.key == "kubernetes.io/metadata.name";
    const Object* known = byName ? nullptr : facts.find({}, {"Namespace", name});
    if (!byName && known == nullptr) {
      truth = Truth::Unknown;
    } else if (!(byName ? one.allows(&name) : one.matches(known->labels))) {
      return Truth::No;
    }
  }
  return truth;
}

Truth PodSelector::selects(const PodTraits& pod, const ClusterFacts& facts) const {
  return labels_ && labels_->matches(*pod.labels) ? reaches(pod.inNamespace, facts) : Truth::No;
}

}  // namespace podberth
