#include "lint/input/scopes.h"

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

std::set<std::string> environmentsOf(const Corpus& corpus, const std::vector<Object*>& plain, const Strings& paths) {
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

void addPlainScopes(const Corpus& corpus, const std::vector<Object*>& plain, std::vector<Scope>& scopes) {
  Strings paths;
  const fs::path here = fs::current_path();
  for (const Input& input : corpus.inputs) paths.push_back(tidy(here / input.path));
  const std::set<std::string> environments =
      paths.size() > 1 ? environmentsOf(corpus, plain, paths) : std::set<std::string>();
  if (environments.empty()) {
    scopes.push_back({plain, plain});
    return;
  }
  const auto enclosing = [&](fs::path path) {
    while (path != path.parent_path() && !environments.contains(path.string())) path = path.parent_path();
    return path.string();
  };
  std::map<std::string, std::vector<Object*>> members;
  for (Object* object : plain) members[enclosing(paths[corpus.documentOf(*object).input])].push_back(object);
  std::set<std::string> outer;
  for (const std::string& environment : environments) outer.insert(enclosing(fs::path(environment).parent_path()));

  std::set<std::string> judged;
  for (const std::string& environment : environments) {
    if (outer.contains(environment)) continue;
    Scope& scope = scopes.emplace_back();
    for (std::string level = environment;; level = enclosing(fs::path(level).parent_path())) {
      const bool first = judged.insert(level).second;
      for (Object* object : members[level]) {
        scope.objects.push_back(object);
        // A shared budget or quota is judged against each environment's workloads.
        if (first || object->workloads.empty()) scope.subjects.push_back(object);
      }
      if (level == "/") break;
    }
  }
}

}  // namespace

std::vector<Scope> scopesOf(const Corpus& corpus) {
  std::vector<Object*> plain;
  std::map<std::size_t, std::vector<Object*>> rendered;
  for (const auto& object : corpus.objects) {
    (corpus.inputOf(*object).isRendered() ? rendered[corpus.documentOf(*object).input] : plain).push_back(object.get());
  }
  std::vector<Scope> scopes;
  if (!plain.empty() || rendered.empty()) addPlainScopes(corpus, plain, scopes);
  for (const auto& [input, objects] : rendered) scopes.push_back({objects, objects});
  return scopes;
}

}  // namespace podberth
