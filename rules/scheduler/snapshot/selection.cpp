#include "rules/scheduler/snapshot/selection.h"
#include <map>
#include <set>
#include <utility>

namespace podberth {
namespace {

bool isAboutHostname(const Requirement& requirement) { return requirement.key == kHostnameLabel; }

// Names are all that sets a shape's nodes apart, so the conditions on them are tried node by node.
void selectByName(const Requirements& labels, const Requirements& fields, const NodeShape& shape,
                  Selection& selection) {
  if (fields.empty() && std::ranges::none_of(labels, isAboutHostname)) return;
  const auto firstUnmet = [&](const NodeName& node) -> const Requirement* {
    for (const Requirement& field : fields) {
      if (!field.allows(&node.name)) return &field;
    }
    for (const Requirement& label : labels) {
      if (isAboutHostname(label) && !label.allows(node.hostname ? &*node.hostname : nullptr)) return &label;
    }
    return nullptr;
  };
  const auto met = std::ranges::count(shape.nodes, nullptr, firstUnmet);
  if (met == 0) selection.unmet.push_back(firstUnmet(shape.nodes.front()));
  if (met < std::ssize(shape.nodes)) selection.everyNode = false;
}

bool mayHaveLabel(const NodeShape& shape, std::string_view key) {
  if (shape.labelsUnknown) return true;
  if (shape.isObserved()) return false;
  // GKE names the model of whatever GPUs a pool has. A GPU machine type leaves their number open.
  if (key == kGkeAcceleratorLabel) {
    return shape.size.contains(kNvidiaGpu) ? amountOf(shape.size, kNvidiaGpu).isPositive()
                                           : shape.sizeKind == NodeShape::Size::Estimated;
  }
  return mayBeUnlisted(key, shape.provider);
}

bool varies(const NodeShape& shape, std::string_view key) {
  return std::ranges::find(shape.possibleLabels, key, &Requirement::key) != shape.possibleLabels.end();
}

// A pool that names no provider may have any provider's mark for spot nodes, or for the others.
const std::string* spotValueLeftOpen(const NodeShape& shape, std::string_view key) {
  const bool isOpen = shape.provider == Provider::None && !shape.isObserved() && !shape.labelsUnknown &&
                      !isSpot(shape.labels) && mentions(key, "/");
  return isOpen ? valueOf(spotLabels(), key) : nullptr;
}

// Each condition on a label that a shape leaves open is weighed with all the others on that key. With many, it pays
// to sort them first.
constexpr std::size_t kManyConditions = 32;

std::map<std::string_view, Requirements> byKey(const Requirements& labels) {
  std::map<std::string_view, Requirements> groups;
  for (const Requirement& one : labels) groups[one.key].push_back(one);
  return groups;
}

void noteUnchecked(const std::string& key, Selection& selection) {
  if (selection.unchecked.size() < kManyConditions) addUnique(selection.unchecked, "label " + key);
}

void selectUnlisted(const Requirement& requirement, const Requirements& labels, const NodeShape& shape,
                    Selection& selection) {
  if (varies(shape, requirement.key)) {
    selection.everyNode = false;
    if (!satisfiable(requirement.key, labels, shape.possibleLabels)) selection.unmet.push_back(&requirement);
  } else if (const std::string* spot = spotValueLeftOpen(shape, requirement.key)) {
    const Requirement steady{requirement.key, Operator::NotIn, {*spot}};
    if (!shape.spot && requirement == steady) return;
    noteUnchecked(requirement.key, selection);
    if (!satisfiable(requirement.key, labels, {&steady, shape.spot ? 0U : 1U})) selection.unmet.push_back(&requirement);
  } else if (mayHaveLabel(shape, requirement.key)) {
    noteUnchecked(requirement.key, selection);
    if (!satisfiable(requirement.key, labels)) selection.unmet.push_back(&requirement);
  } else if (!requirement.allows(nullptr)) {
    selection.unmet.push_back(&requirement);
  }
}

template <class Choice>
Selection selectBest(const std::vector<Choice>& choices, const NodeShape& shape) {
  std::optional<Selection> best;
  Selection failed;
  const auto byValue = [](const Requirement* left, const Requirement* right) { return *left < *right; };
  std::set<const Requirement*, decltype(byValue)> known;
  for (const Choice& choice : choices) {
    if constexpr (std::is_same_v<Choice, Term>) {
      if (choice.isEmpty()) continue;
    }
    Selection one = select(choice.labels, choice.fields, shape);
    if (one.isCertain() && one.everyNode) return one;
    for (const Requirement* requirement : one.unmet) {
      if (known.insert(requirement).second) failed.unmet.push_back(requirement);
    }
    if (one.isMet() && (!best || one.isCertain())) best = std::move(one);
  }
  if (best) return *best;
  if (failed.unmet.empty()) failed.unmet.push_back(nullptr);
  return failed;
}

}  // namespace

bool Alternative::isSatisfiable() const {
  return std::ranges::all_of(byKey(labels), [](const auto& group) { return satisfiable(group.first, group.second); }) &&
         satisfiable("metadata.name", fields);
}

bool Alternative::requiresLabel(std::string_view key, const Strings& values) const {
  const Requirement otherwise{std::string(key), Operator::NotIn, values};
  return !satisfiable(key, labels, {&otherwise, 1});
}

bool Alternative::namesNodes() const {
  const auto picks = [](const Requirement& one) { return one.op == Operator::In; };
  return std::ranges::any_of(fields, picks) ||
         std::ranges::any_of(labels, [&](const Requirement& one) { return isAboutHostname(one) && picks(one); });
}

std::vector<Alternative> alternativesOf(const Pod& pod) {
  const Requirements selector = requirementsOf(pod.nodeSelector);
  std::vector<Alternative> alternatives;
  if (!pod.required) {
    alternatives.push_back({selector});
  } else {
    for (const Term& term : *pod.required) {
      if (term.isEmpty()) continue;
      Alternative& alternative = alternatives.emplace_back(Alternative{selector, term.fields, term.path});
      alternative.labels.insert(alternative.labels.end(), term.labels.begin(), term.labels.end());
    }
  }
  if (pod.nodeName.empty()) return alternatives;
  for (Alternative& alternative : alternatives)
    alternative.fields.push_back({"metadata.name", Operator::In, {pod.nodeName}});
  return alternatives;
}

Selection select(const Requirements& labels, const Requirements& fields, const NodeShape& shape) {
  Selection selection;
  std::map<std::string_view, Requirements> groups;
  if (labels.size() > kManyConditions) groups = byKey(labels);
  for (const Requirement& requirement : labels) {
    if (const std::string* value = valueOf(shape.labels, requirement.key)) {
      if (!requirement.allows(value)) selection.unmet.push_back(&requirement);
    } else if (!shape.isObserved() || !isAboutHostname(requirement)) {
      // The first condition on a key speaks for its whole group.
      const Requirements group = groups.empty() ? Requirements() : std::exchange(groups[requirement.key], {});
      selectUnlisted(requirement, groups.empty() ? labels : group, shape, selection);
    }
  }
  if (shape.isObserved()) {
    selectByName(labels, fields, shape, selection);
  } else if (!fields.empty()) {
    selection.unchecked.emplace_back("node names");
  }
  return selection;
}

Selection select(const std::vector<Alternative>& alternatives, const NodeShape& shape) {
  return selectBest(alternatives, shape);
}
Selection select(const std::vector<Term>& terms, const NodeShape& shape) { return selectBest(terms, shape); }

bool mayHaveUnlistedLabel(const NodeShape& shape, std::string_view key) {
  return varies(shape, key) || mayHaveLabel(shape, key);
}

}  // namespace podberth
