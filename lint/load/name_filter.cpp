#include "lint/load/name_filter.h"

namespace podberth {

NameFilter::NameFilter(const std::string& text) {
  try {
    if (!text.empty()) pattern_.emplace(text);
  } catch (const std::invalid_argument& error) {
    throw InputError({}, std::string("--name is no usable pattern: ") + error.what());
  }
}

bool NameFilter::picks(const Workload& workload, const ClusterFacts& facts) const {
  if (!pattern_) return true;
  const auto matches = [&](const Target& one) { return pattern_->matches(one.name); };
  return std::ranges::any_of(lineageOf(*workload.object, &workload), matches) ||
         pattern_->matches(facts.topControllerOf(*workload.object).name);
}

InputError NameFilter::noMatch(const std::string& what, const std::vector<FactsPtr>& environments) const {
  const std::string& text = pattern_->text();
  StringViews names;
  for (const FactsPtr& facts : environments) {
    for (const Object* object : facts->objects()) {
      if (!object->workloads.empty() || object->kind == "Node") names.emplace_back(object->name);
    }
  }
  const auto meant = nearest(text, names);
  const bool isPart = std::ranges::any_of(names, [&](std::string_view name) { return mentions(name, text); });
  if (isPart) return {{}, "no " + what + " matches --name", "it must match the whole name, so try .*" + text + ".*"};
  return {{}, "no " + what + " matches --name", meant ? "did you mean " + std::string(*meant) + "?" : ""};
}

}  // namespace podberth
