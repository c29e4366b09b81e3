#include "lint/source/setup.h"

#include <algorithm>
#include <ctime>

#include "lint/io/paths.h"
#include "lint/io/terminal.h"
#include "lint/source/chart_folder.h"
#include "lint/source/jsonnet.h"
#include "lint/source/named_paths.h"
#include "rules/engine/waivers.h"

namespace podberth {
namespace {

std::optional<std::string> findPolicy(const Strings& paths) {
  const auto folder = findUpwards(".", kPolicyName);
  for (const std::string& path : paths) {
    const fs::path own = fs::path(path) / kPolicyName;
    std::error_code error;
    if (fs::exists(own, error) && folder != identityOf(path))
      tell(tidy(own) + " is not used, since the policy is sought from the working directory up; pass it as --config");
  }
  if (!folder) return std::nullopt;
  return tidy((*folder / kPolicyName).lexically_relative(identityOf(".")));
}

}  // namespace

Setup::Setup(Options given, Search search) : options(std::move(given)), today(dateOf(std::time(nullptr))) {
  std::optional<std::string>& config = options.policy.config;
  const auto found = !config && search == Search::NearestPolicy ? findPolicy(options.input.paths) : std::nullopt;
  boundary = Boundary(options, found.value_or(""));
  if (found) config = found;
  if (config) policyFolder = tidy(fs::path(*config).parent_path());
  // The NodePools of a chart in the input are pools already.
  std::erase_if(options.policy.poolFiles, [this](const std::string& path) {
    const fs::path folder = fs::path(path).parent_path();
    return (isChart(path) || (folder.filename() == "templates" && isChart(folder.parent_path()))) &&
           NamedPaths(options.input).hold(path);
  });
  loaded = loadPolicyFiles(options.policy, boundary);
}

Setup Setup::ofOneCluster(const Options& given) {
  Setup setup(given);
  if (!setup.spansEnvironments()) return setup;
  Strings names;
  for (const DeclaredEnvironment& one : setup.loaded.layout.environments) {
    const auto holds = [&](const std::string& path) {
      return std::ranges::any_of(one.roots(),
                                 [&](const std::string& own) { return isWithin(identityOf(path), identityOf(own)); });
    };
    if (!given.input.paths.empty() && std::ranges::all_of(given.input.paths, holds)) names.push_back(one.name);
  }
  if (names.empty())
    std::ranges::transform(setup.loaded.layout.environments, std::back_inserter(names), &DeclaredEnvironment::name);
  if (names.size() > 1)
    throw InputError({}, "this is about one cluster, and the policy has several",
                     "choose with --environment: " + join(names));
  Options chosen = given;
  chosen.policy.environment = names.front();
  return Setup(chosen);
}

const DeclaredEnvironment* Setup::environment() const {
  const auto found =
      std::ranges::find(loaded.layout.environments, options.policy.environment, &DeclaredEnvironment::name);
  return found != loaded.layout.environments.end() ? &*found : nullptr;
}

bool Setup::spansEnvironments() const {
  const bool isOfNoFolder = options.input.cluster || contains(options.input.paths, "-");
  return !loaded.layout.environments.empty() && options.policy.environment.empty() &&
         options.policy.poolFiles.empty() && !isOfNoFolder;
}

bool Setup::excludes(const std::string& identity) const {
  const RepositoryLayout& layout = loaded.layout;
  if (layout.exclude.empty()) return false;
  const std::string folder = identityOf(policyFolder);
  if (!isWithin(identity, folder)) return false;
  for (fs::path relative = fs::path(identity).lexically_relative(folder); !relative.empty() && relative != ".";
       relative = relative.parent_path()) {
    if (std::ranges::any_of(layout.exclude, [&](const Pattern& pattern) { return pattern.matches(relative.string()); }))
      return true;
  }
  return false;
}

LoadedPolicy loadPolicyFiles(const PolicyRequest& request, const Boundary& boundary) {
  Strings imported;
  LoadedPolicy loaded = loadPolicy(
      request, [&](const std::string& path) { return boundary.read(path); },
      [&](const std::string& folder) { return boundary.list(folder); },
      [&](const std::string& path) { return readJsonnet(path, boundary, imported); });
  for (const std::string& file : request.withoutJsonnet ? loaded.files : Strings()) {
    if (file.ends_with(".jsonnet"))
      std::ranges::move(JsonnetProgram{file}.files(boundary), std::back_inserter(imported));
  }
  for (std::string& file : imported) addUnique(loaded.files, std::move(file));
  const auto require = [&](const Strings& paths, const Location& location) {
    for (const std::string& path : paths) {
      if (!boundary.holds(path))
        throw InputError(location, path + " lies outside this repository, so it is not read", kAllowIt);
    }
  };
  for (const DeclaredEnvironment& one : loaded.layout.environments) require(one.roots(), one.location);
  for (const ChartValues& chart : loaded.layout.charts) {
    require({chart.path}, chart.location);
    require(chart.values, chart.location);
  }
  return loaded;
}

LoadedPolicy loadPolicyFiles(const PolicyRequest& request) {
  return loadPolicyFiles(request, Boundary({.policy = request}));
}

}  // namespace podberth
