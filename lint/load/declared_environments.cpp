#include "lint/load/declared_environments.h"

#include <fmt/format.h>
#include <algorithm>
#include "lint/gitops/deployers.h"
#include "lint/io/parallel.h"
#include "lint/io/terminal.h"
#include "lint/load/input_loader.h"
#include "lint/load/node_pools.h"

namespace podberth {

namespace {

class EnvironmentLoader {
 public:
  EnvironmentLoader(Options options, const Scope* scope) : scope_(scope) {
    try {
      setup = std::make_unique<Setup>(options);
    } catch (const InputError& fault) {
      const auto exists = [](const std::string& path) { return fs::exists(path); };
      if (scope == nullptr || !std::ranges::all_of(options.policy.poolFiles, exists)) throw;
      options.policy.withoutPools = true;
      setup = std::make_unique<Setup>(options);
      faults_.push_back(fault);
    }
  }

  // `taken` and `reached` are what the declared environments have, for what lies outside them.
  void load(const Rewrite& rewrite, const Strings& taken = {}, std::set<std::string> reachedByOthers = {}) {
    Discovery discovery;
    try {
      discovery = discover(*setup, taken);
    } catch (const InputError& fault) {
      if (scope_ == nullptr || setup->options.input.cluster) throw;
      faults_.push_back(fault);
    }
    for (const Input& input : setup->environment() != nullptr ? std::span(discovery.inputs) : std::span<Input>())
      std::ranges::move(input.reach(), std::inserter(reached, reached.end()));
    discovery.reached.merge(reachedByOthers);
    std::ranges::move(faults_, std::back_inserter(discovery.faults));
    if (scope_ == nullptr || !setup->isOneOfSeveral || !discovery.changes.areEverything() ||
        !loadChanges(discovery, rewrite)) {
      needsJsonnet = lacksJsonnet();
      if (!needsJsonnet) loaded = loadObjects(std::move(discovery), *setup, rewrite);
    }
    if (loaded) reached.insert(loaded->reached.begin(), loaded->reached.end());
  }

  std::unique_ptr<Setup> setup;
  std::optional<LoadedObjects> loaded;  // empty if the change cannot reach it
  std::set<std::string> reached;
  bool needsJsonnet = false;  // and so must be loaded again, with it
  bool hasOtherPods = false;  // than those that were loaded

 private:
  bool lacksJsonnet() const {
    return setup->options.policy.withoutJsonnet &&
           std::ranges::any_of(setup->loaded.files, [](const std::string& file) { return file.ends_with(".jsonnet"); });
  }

  // Returns false if the whole environment is needed: where pools are known, any pod can take another's room.
  bool loadChanges(Discovery part, const Rewrite& rewrite) {
    const Changes changes(scope_->files, scope_->inputs);
    if (std::ranges::any_of(setup->loaded.files, [&](const std::string& file) { return changes.cover(file); }))
      return false;
    part.narrowTo(changes);
    part.loadsOnlyChanges = true;
    loadAll(part, *setup);
    reached.insert(part.reached.begin(), part.reached.end());
    const auto anyText = [&](bool (*test)(std::string_view)) {
      return std::ranges::any_of(part.inputs, [&](const Input& one) { return anySourceText(one, test); }) ||
             std::ranges::any_of(part.unloaded, [&](const InputPtr& one) { return anySourceText(*one, test); });
    };
    hasOtherPods = setup->environment() == nullptr && anyText([](std::string_view text) {
                     return mentions(text, "containers:") || mentions(text, "nodeSelector");
                   });
    const auto isInChangedFile = [&](const InputError& one) { return changes.cover(std::string(one.location.file())); };
    const bool isReached = scope_->environments.contains(setup->options.policy.environment) ||
                           std::ranges::any_of(part.inputs, &Input::reported) || !part.unseen.empty() ||
                           part.faults.size() > faults_.size() || std::ranges::any_of(part.faults, isInChangedFile);
    // Its pools could not be read, so which files they need is not known.
    if (!isReached && faults_.empty()) return true;
    if (setup->loaded.fleet->isKnown() || lacksJsonnet() || anyText(mayHoldNodePool)) return false;
    loaded = parseObjects(std::move(part), *setup, rewrite);
    return true;
  }

  const Scope* scope_;
  std::vector<InputError> faults_;
};

}  // namespace

std::vector<LoadedEnvironment> loadEnvironments(const Options& options,
                                                const std::function<Rewrite(const Setup&)>& rewriteFor, Scope* scope) {
  const auto rewriteOf = [&](const EnvironmentLoader& one) { return rewriteFor ? rewriteFor(*one.setup) : Rewrite(); };
  const auto isWanted = [&](const std::string& name) {
    return scope == nullptr || !scope->isComplete || scope->environments.contains(name);
  };
  EnvironmentLoader rest(options, scope);
  const bool areSeveral = rest.setup->isOneOfSeveral = rest.setup->spansEnvironments();
  const std::span declared = std::span(rest.setup->loaded.layout.environments)
                                 .first(areSeveral ? rest.setup->loaded.layout.environments.size() : 0);
  std::vector<std::optional<EnvironmentLoader>> loaders(declared.size());
  forEachInParallel(declared.size(), "read", "environments", [&](std::size_t i) {
    if (!isWanted(declared[i].name)) return;
    Options own = options;
    own.policy.environment = declared[i].name;

    // jsonnet is run only for an environment that turns out to be reached.
    for (const bool isFirstPass : {scope != nullptr, false}) {
      own.policy.withoutJsonnet = isFirstPass;
      EnvironmentLoader& loader = loaders[i].emplace(own, scope);
      loader.setup->isOneOfSeveral = true;
      loader.load(rewriteOf(loader));
      if (!loader.needsJsonnet) break;
    }
  });
  Strings taken;
  std::set<std::string> reached;
  for (std::size_t i = 0; i < declared.size(); ++i) {
    std::ranges::move(declared[i].roots(), std::back_inserter(taken));
    if (loaders[i]) reached.merge(loaders[i]->reached);
  }
  if (!areSeveral || isWanted("")) rest.load(rewriteOf(rest), taken, std::move(reached));
  if (scope != nullptr) scope->hasPodsOutside = scope->hasPodsOutside || rest.hasOtherPods;
  loaders.emplace_back(std::move(rest));

  std::vector<LoadedEnvironment> environments;
  for (std::optional<EnvironmentLoader>& loader : loaders) {
    if (!loader || !loader->loaded) continue;
    environments.push_back({std::move(loader->setup), std::move(*loader->loaded)});
    const auto& [setup, loaded] = environments.back();
    if (scope == nullptr) continue;
    scope->environments.insert(setup->options.policy.environment);
    for (const Input& input : loaded.inputs) {
      if (scope->namesInputs && loaded.partial && input.reported && input.isRendered() && !input.isWhollyChanged)
        scope->inputs.insert(input.title());
    }
  }
  return environments;
}

std::vector<InputError> noticesOf(const std::vector<LoadedEnvironment>& environments) {
  std::vector<InputError> notices;
  for (const auto& [setup, loaded] : environments) {
    std::ranges::copy(setup->loaded.notices, std::back_inserter(notices));
    for (const LoadedObjects::NodePool& one : loaded.nodePools)
      std::ranges::copy(one.imported.notices, std::back_inserter(notices));
  }
  return notices;
}

void tellNotices(const std::vector<InputError>& notices, bool verbose) {
  // A notice is "SUBJECT: CAUSE".
  Strings causes;
  std::map<std::string, Strings> lines;
  for (const InputError& notice : notices) {
    const std::string_view text = notice.what();
    const std::string cause =
        verbose || !mentions(text, ": ") ? notice.oneLine() : std::string(text.substr(text.find(": ")));
    if (!lines.contains(cause)) causes.push_back(cause);
    addUnique(lines[cause], notice.oneLine());
  }
  for (const std::string& cause : causes) {
    const Strings& alike = lines[cause];
    tell(alike.front() +
         (alike.size() > 1 ? fmt::format(" (and {} more like it; --verbose lists them)", alike.size() - 1) : ""));
  }
}

}  // namespace podberth
