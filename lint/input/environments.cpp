#include "lint/input/environments.h"

#include <map>
#include <set>
#include <unordered_map>

#include "lint/io/paths.h"

namespace podberth {
namespace {

// `path` up to and including the first step in which it differs from `other`.
std::string branchOf(const std::string& path, const std::string& other) {
  const auto shared = static_cast<std::size_t>(std::ranges::mismatch(path, other).in1 - path.begin());
  return path.substr(0, path.find('/', shared + (path.substr(shared).starts_with('/') ? 0 : 1)));
}

std::set<std::string> environmentsOf(const Corpus& corpus, const Objects& plain, const Strings& paths) {
  std::set<std::string> environments;
  std::unordered_map<std::string, std::vector<std::size_t>> definedIn;
  for (const Object* object : plain) {
    if (object->workloads.empty() && !object->neighbour) continue;
    const std::size_t input = corpus.documentOf(*object).input;
    // A name that ends in a dash is a generateName.
    if (object->name.empty() || object->name.ends_with('-')) continue;
    std::vector<std::size_t>& inputs = definedIn[object->title()];
    if (!inputs.empty() && inputs.back() != input) {
      // Inputs come in path order, so the nearest rival is the one before.
      environments.insert(branchOf(paths[input], paths[inputs.back()]));
      environments.insert(branchOf(paths[inputs.back()], paths[input]));
    }
    inputs.push_back(input);
  }
  return environments;
}

void addPlainGroups(const Corpus& corpus, const Objects& plain, std::vector<Objects>& groups) {
  Strings paths;
  const fs::path here = fs::current_path();
  for (const Input& input : corpus.inputs) paths.push_back(tidy(here / input.path));
  const std::set<std::string> environments =
      paths.size() > 1 ? environmentsOf(corpus, plain, paths) : std::set<std::string>();
  if (environments.empty()) {
    groups.push_back(plain);
    return;
  }
  const auto enclosing = [&](fs::path path) {
    while (path != path.parent_path() && !environments.contains(path.string())) path = path.parent_path();
    return path.string();
  };
  std::map<std::string, Objects> members;
  for (const Object* object : plain) members[enclosing(paths[corpus.documentOf(*object).input])].push_back(object);
  std::set<std::string> outer;
  for (const std::string& environment : environments) outer.insert(enclosing(fs::path(environment).parent_path()));

  for (const std::string& environment : environments) {
    if (outer.contains(environment)) continue;
    Objects& group = groups.emplace_back();
    for (std::string level = environment;; level = enclosing(fs::path(level).parent_path())) {
      group.insert(group.end(), members[level].begin(), members[level].end());
      if (level == "/") break;
    }
  }
}

}  // namespace

Environments::Environments(const Corpus& corpus, const Setup& setup) : setup_(setup) {
  Objects plain;
  std::map<std::size_t, Objects> rendered;
  for (const auto& object : corpus.objects) {
    (corpus.inputOf(*object).isRendered() ? rendered[corpus.documentOf(*object).input] : plain).push_back(object.get());
  }
  std::vector<Objects> groups;
  if (!plain.empty() || rendered.empty()) addPlainGroups(corpus, plain, groups);
  for (auto& [input, objects] : rendered) groups.push_back(std::move(objects));
  for (Objects& group : groups) facts_.push_back(std::make_shared<const ClusterFacts>(std::move(group)));
}

std::unique_ptr<Evaluation> Environments::evaluate(const FactsPtr& facts) {
  const Fleet& given = *setup_.loaded.fleet;
  const Removals& removals = setup_.options.removals;
  if (!facts->nodes().empty())
    return std::make_unique<Evaluation>(
        facts, setup_.policy(), std::make_shared<const Fleet>(given.withNodes(facts->nodes()).without(removals)));
  if (!givenFleet_)
    givenFleet_ = removals.empty() ? setup_.loaded.fleet : std::make_shared<const Fleet>(given.without(removals));
  return std::make_unique<Evaluation>(facts, setup_.policy(), givenFleet_);
}

}  // namespace podberth
