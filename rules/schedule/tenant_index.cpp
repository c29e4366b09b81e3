#include "rules/schedule/tenant_index.h"

#include <set>

namespace podberth {

Tenant& TenantIndex::add(Tenant tenant) {
  Tenant& kept = tenants_.emplace_back(std::move(tenant));
  lowestPriority_ = std::min(lowestPriority_, kept.priority);
  for (const Mount& mount : kept.mounts) {
    // A claim that is yet to be made from a template is this pod's alone.
    if (mount.claim != nullptr && (!mount.use->made || mount.claim != &*mount.use->made))
      byClaim_[mount.claim].push_back(&kept);
  }
  return kept;
}

const TenantIndex::ByValue& TenantIndex::byLabel(const std::string& key) {
  ByValue& index = byLabel_[key];
  for (; index.done < tenants_.size(); ++index.done) {
    const Tenant& tenant = tenants_[index.done];
    if (const std::string* value = valueOf(*tenant.labels, key)) index.tenants[*value].push_back(&tenant);
  }
  return index;
}

void TenantIndex::forEachSelected(const PodSelector& selector, const std::function<void(const Tenant&, Truth)>& visit) {
  if (selector.labels() == nullptr) return;
  const auto consider = [&](const Tenant& tenant) {
    const Truth truth = tenant.node != kNoNode ? selector.selects(tenant, *facts_) : Truth::No;
    if (truth != Truth::No) visit(tenant, truth);
  };
  std::optional<std::vector<const Tenants*>> rarest;
  std::size_t fewest = 0;
  for (const Requirement& requirement : selector.labels()->requirements) {
    if (requirement.op != Operator::In) continue;
    const ByValue& index = byLabel(requirement.key);
    std::vector<const Tenants*> lists;
    std::size_t count = 0;
    for (const std::string& value : std::set(requirement.values.begin(), requirement.values.end())) {
      if (const auto found = index.tenants.find(value); found != index.tenants.end())
        count += lists.emplace_back(&found->second)->size();
    }
    if (rarest && count >= fewest) continue;
    rarest = std::move(lists);
    fewest = count;
  }
  if (!rarest) {
    for (const Tenant& tenant : tenants_) consider(tenant);
    return;
  }
  for (const Tenants* list : *rarest) {
    for (const Tenant* tenant : *list) consider(*tenant);
  }
}

void TenantIndex::indexRepulsions() {
  for (; repulsionsDone_ < tenants_.size(); ++repulsionsDone_) {
    const Tenant& tenant = tenants_[repulsionsDone_];
    for (const PodTerm& term : tenant.pod->antiAffinity) {
      const PodSelector selector(term, tenant);
      if (selector.labels() == nullptr) continue;
      const auto [entry, isNew] =
          repulsionNumbers_.try_emplace({&term, tenant.inNamespace, *selector.labels()}, repulsions_.size());
      if (isNew) {
        repulsionSelectors_.add(*selector.labels(), repulsions_.size());
        repulsions_.push_back({&term, selector});
      }
      repulsions_[entry->second].owners.push_back(&tenant);
    }
  }
}

void TenantIndex::forEachRepelling(const PodTraits& pod,
                                   const std::function<void(const Tenant&, const PodTerm&, Truth)>& visit) {
  indexRepulsions();
  for (const std::size_t number : repulsionSelectors_.candidates(*pod.labels)) {
    const Repulsion& repulsion = repulsions_[number];
    const Truth truth = repulsion.selector.selects(pod, *facts_);
    if (truth == Truth::No) continue;
    for (const Tenant* owner : repulsion.owners) {
      if (owner->node != kNoNode) visit(*owner, *repulsion.term, truth);
    }
  }
}

const Tenant* TenantIndex::userOf(const Claim& claim) const {
  const auto users = byClaim_.find(&claim);
  if (users == byClaim_.end()) return nullptr;
  const auto placed = std::ranges::find_if(users->second, [](const Tenant* user) { return user->node != kNoNode; });
  return placed != users->second.end() ? *placed : nullptr;
}

}  // namespace podberth
