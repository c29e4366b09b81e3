#include "lint/input/environments.h"

#include <fmt/format.h>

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

// Within one environment, several files often repeat the Namespace or the storage that they share.
bool marksAnEnvironment(const Object& object) {
  const bool oftenRepeated = object.kind == "Namespace" || object.kind.starts_with("PersistentVolume") ||
                             object.apiVersion.starts_with("storage.k8s.io/");
  return !object.workloads.empty() || (object.neighbour && !oftenRepeated);
}

std::set<std::string> environmentsOf(const Corpus& corpus, const Objects& plain, const Strings& paths) {
  std::set<std::string> environments;
  std::unordered_map<std::string, std::vector<std::size_t>> definedIn;
  for (const Object* object : plain) {
    if (!marksAnEnvironment(*object)) continue;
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

// A manifest takes the place of the live object of its name.
Objects appliedOver(const Objects& live, Objects manifests) {
  if (live.empty()) return manifests;
  using Name = std::tuple<std::string_view, std::string_view, std::string_view>;
  const auto nameOf = [](const Object* one) {
    return Name(one->kind, isNamespaced(one->kind) ? one->effectiveNamespace() : "", one->name);
  };
  // What binding has made of a claim or a volume stays when its manifest is applied again.
  const auto keepsItsState = [](const Object* one) {
    return one->kind.starts_with("PersistentVolume") || one->kind == "Node";
  };
  std::set<Name> written;
  for (const Object* object : manifests) written.insert(nameOf(object));
  Objects all;
  for (const Object* object : live) {
    if (keepsItsState(object) || !written.contains(nameOf(object))) all.push_back(object);
  }
  all.insert(all.end(), manifests.begin(), manifests.end());
  return all;
}

}  // namespace

Environments::Environments(const Corpus& corpus, const Setup& setup) : corpus_(corpus), setup_(setup) {
  Objects plain;
  Objects live;
  std::map<std::size_t, Objects> rendered;
  for (const auto& object : corpus.objects) {
    const Input& input = corpus.inputOf(*object);
    Objects& unrendered = input.kind == Input::Kind::Cluster ? live : plain;
    (input.isRendered() ? rendered[corpus.documentOf(*object).input] : unrendered).push_back(object.get());
  }
  std::vector<Objects> groups;
  if (!plain.empty() || rendered.empty()) addPlainGroups(corpus, plain, groups);
  for (auto& [input, objects] : rendered) groups.push_back(std::move(objects));
  for (Objects& group : groups)
    facts_.push_back(std::make_shared<const ClusterFacts>(appliedOver(live, std::move(group)), corpus.census));
}

FactsPtr Environments::together() const {
  if (facts_.size() == 1) return facts_.front();
  Objects live;
  Objects manifests;
  std::unordered_map<std::string, const Object*> defined;
  for (const auto& object : corpus_.objects) {
    const Input& input = corpus_.inputOf(*object);
    (input.kind == Input::Kind::Cluster ? live : manifests).push_back(object.get());
    if (input.kind == Input::Kind::Cluster || object->workloads.empty() || object->name.empty() ||
        object->name.ends_with('-'))
      continue;
    const Input& first = corpus_.inputOf(*defined.try_emplace(object->title(), object.get()).first->second);
    if (&first != &input)
      throw InputError({},
                       fmt::format("the input holds several environments: both {} and {} define {}", first.path,
                                   input.path, object->title()),
                       "name the paths of one cluster");
  }
  return std::make_shared<const ClusterFacts>(appliedOver(live, std::move(manifests)), corpus_.census);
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
