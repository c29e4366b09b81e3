#include "lint/input/worklist.h"

#include <fmt/format.h>
#include <algorithm>
#include "lint/gitops/deployers.h"
#include "lint/input/chart_folder.h"
#include "lint/input/kustomization.h"
#include "lint/input/source_map.h"
#include "lint/io/files.h"
#include "lint/io/parallel.h"
#include "lint/io/paths.h"
#include "lint/render/helm.h"
#include "lint/render/kustomize.h"
#include "rules/document/write.h"

namespace podberth {

namespace {

bool asksTheCluster(const Input& chart) {
  if (chart.kind != Input::Kind::Chart || !isFolder(chart.path)) return false;
  return std::ranges::any_of(filesOfChart(chart.path, chart.boundary), [](const std::string& file) {
    return isFile(file) && mentions(readBytes(file), ".Capabilities.APIVersions");
  });
}

bool mayShareNamespace(const Manifest& left, const Manifest& right) {
  return left.inNamespace().empty() || right.inNamespace().empty() || left.inNamespace() == right.inNamespace();
}

class Worklist {
 public:
  Worklist(Discovery& discovery, const Setup& setup)
      : result_(discovery),
        setup_(setup),
        shelf_(discovery.vendoredCharts, setup.options.input),
        index_(setup.policy()),
        sources_(setup.policy()) {}

  void run() {
    hold(std::exchange(result_.inputs, {}));
    // What installs other things goes first, from the outermost in, since those are then not judged as they lie.
    while (releaseDeployers() || followFromWithin()) drain();
    const bool anyPlainChanged =
        std::ranges::any_of(held_, [](const Held& one) { return one.input->reported && !one.input->isRendered(); }) ||
        std::ranges::any_of(loaded_, [](const auto& one) { return one->reported && !one->isRendered(); });
    for (Held& one : std::exchange(held_, {})) {
      if (one.input->reported || (!one.input->isRendered() && anyPlainChanged) ||
          one.input->kind == Input::Kind::Cluster) {
        queued_.push_back(std::move(one.input));
      } else {
        unaffected_.push_back(std::move(one.input));
      }
    }
    drain();
    // An environment is one cluster, so any part of it can bear on what has changed.
    if (setup_.environment() != nullptr && std::ranges::any_of(loaded_, &Input::reported)) {
      while (!(queued_ = std::exchange(unaffected_, {})).empty()) drain();
    }
    finish();
  }

 private:
  // An input that was found, and may yet turn out to be installed by another.
  struct Held {
    std::shared_ptr<Input> input;
    std::string identity;
    bool mayDeploy = false;
    std::vector<std::pair<ManifestPtr, std::set<std::string>>> claims;  // what the deployers in its files reach
  };

  void hold(std::vector<Input> inputs) {
    std::vector<std::shared_ptr<Input>> plain;
    for (Input& input : inputs) {
      const Held& one = held_.emplace_back(std::make_shared<Input>(std::move(input)));
      order_.emplace(one.input.get(), order_.size());
      if (!one.input->isRendered()) plain.push_back(one.input);
    }
    load(plain);
    for (Held& one : held_) one.mayDeploy = mayHoldDeployer(*one.input);
    const bool anyMayDeploy = std::ranges::any_of(held_, &Held::mayDeploy);
    if (!anyMayDeploy && result_.reached.empty()) return;
    for (Held& one : held_) one.identity = identityOf(one.input->path);
    dropReached();
    if (anyMayDeploy && !setup_.options.input.noRender) noteClaims();
  }

  // From the files as they are written, which is near enough to tell who installs whom.
  void noteClaims() {
    std::map<std::string, InputPtr> parts;
    const auto filesOf = [&](const Held& one) {
      std::vector<InputPtr> files;
      if (!one.input->isRendered()) files.push_back(one.input);
      for (const std::string& path : one.input->resourceFiles) {
        InputPtr& part = parts[path];
        if (!part) index_.add(part = readPart(path));
        files.push_back(part);
      }
      return files;
    };
    for (const Held& one : held_) {
      if (!one.input->isRendered()) index_.add(one.input);
      filesOf(one);
    }
    for (Held& one : held_) {
      for (const InputPtr& file : one.mayDeploy ? filesOf(one) : std::vector<InputPtr>()) {
        for (const ManifestPtr& deployer : deployersIn(file, setup_.policy()))
          addReach(deployer, one.claims.emplace_back(deployer, std::set<std::string>()).second);
      }
    }
  }

  InputPtr readPart(const std::string& path) const {
    Input part{.path = path, .reported = result_.changes.cover(path)};
    try {
      const auto known = result_.texts.find(path);
      part.source = known != result_.texts.end() ? known->second : readFile(path);
    } catch (const InputError&) {
      part.reported = false;  // kustomize says what is wrong with it
    }
    return std::make_shared<const Input>(std::move(part));
  }

  void addReach(const ManifestPtr& deployer, std::set<std::string>& reach) {
    const Delivery delivery = deliveryOf(deployer, checkoutOf(*deployer), index_);
    for (const Input& input : delivery.inputs) std::ranges::move(input.reach(), std::inserter(reach, reach.end()));
    for (const ManifestPtr& application : delivery.applications) addReach(application, reach);
  }

  const Checkout& checkoutOf(const Manifest& deployer) {
    const std::string& file = rootOf(*deployer.input).path;
    return checkouts_
        .try_emplace(isFolder(file) ? file : fs::path(file).parent_path().string(), file, setup_.options.input)
        .first->second;
  }

  // Queues each that may hold a deployer, unless one that is still held installs it.
  bool releaseDeployers() {
    std::set<std::string_view> claimed;
    for (const Held& one : held_) {
      for (const auto& [deployer, reach] : one.claims) claimed.insert(reach.begin(), reach.end());
    }
    for (Held& one : held_) {
      if (one.mayDeploy && !claimed.contains(one.identity)) queued_.push_back(std::move(one.input));
    }
    std::erase_if(held_, [](const Held& one) { return !one.input; });
    return !queued_.empty();
  }

  // Those that are left install each other. One that installs itself, as Flux's own Kustomization does, comes first.
  bool followFromWithin() {
    for (const bool mustClaimItself : {true, false}) {
      for (Held& one : held_) {
        const auto claim = std::ranges::find_if(
            one.claims, [&](const auto& own) { return !mustClaimItself || own.second.contains(one.identity); });
        if (claim == one.claims.end()) continue;
        deployers_.push_back(claim->first);
        one.claims.erase(claim);
        return true;
      }
    }
    return false;
  }

  void dropReached() {
    std::erase_if(held_,
                  [this](const Held& one) { return !one.input->isDeclared && result_.reached.contains(one.identity); });
  }

  void drain() {
    while (!queued_.empty() || !deployers_.empty()) {
      for (const ManifestPtr& deployer : deployers_) {
        for (const Value& other : deployer->spec()["dependsOn"].items()) dependedOn_.insert(other["name"].text);
      }
      for (const ManifestPtr& deployer : takeNext(deployers_, queued_.empty())) follow(deployer);
      const auto batch = std::exchange(queued_, {});
      load(batch);
      for (const std::shared_ptr<Input>& input : batch) take(input);
    }
    dropReached();
  }

  void take(const std::shared_ptr<Input>& input) {
    for (const Gap& gap : input->reported ? std::span(input->gaps) : std::span<Gap>())
      noteGap(gap, input->deployer, input.get());
    if (input->reported && input->gaps.empty() && !input->doubt.empty() && input->source)
      noteGap({fmt::format("is judged without {}, so its errors are only warnings", input->doubt),
               "if that bears on placement, keep those settings in a values file or a ConfigMap"},
              input->deployer, nullptr);
    if (input->source && input->source->text.empty() && !input->gaps.empty()) return;
    loaded_.push_back(input);
    if (input->deployer || input->isRendered()) index_.add(input);
    if (input->kind != Input::Kind::Cluster)
      std::ranges::move(deployersIn(input, setup_.policy()), std::back_inserter(deployers_));
  }

  void follow(const ManifestPtr& deployer) {
    constexpr std::size_t kMostFollowed = 20'000;
    const InputOptions& options = setup_.options.input;
    Delivery delivery;
    if (options.noRender) {
      delivery.gaps.push_back({"is not followed, since nothing may be rendered", "leave out --no-render"});
    } else if (followed_.size() > kMostFollowed) {
      delivery.gaps.push_back({fmt::format("is past the limit of {} things that are installed", kMostFollowed),
                               "lint one cluster's folder at a time"});
    } else {
      delivery = deliveryOf(deployer, checkoutOf(*deployer), index_);
    }
    for (const std::string& file : delivery.read) {
      result_.reached.insert(identityOf(file));
      if (result_.changes.cover(file)) regenerated_.insert(deployer.get());
    }
    const auto isChanged = [this](const ManifestPtr& manifest) { return isAffected(*manifest); };
    const bool changed = isChanged(deployer) || std::ranges::any_of(delivery.used, isChanged);
    for (const Gap& gap : changed ? std::span(delivery.gaps) : std::span<Gap>()) noteGap(gap, deployer, nullptr);
    std::ranges::move(delivery.applications, std::back_inserter(deployers_));
    for (Input& input : delivery.inputs) {
      input.isWhollyChanged = changed;
      queueDelivered(std::move(input));
    }
  }

  void queueDelivered(Input input) {
    if (const auto vendored = input.helm.remote ? shelf_.vendored(*input.helm.remote) : std::nullopt) {
      input.path = *vendored;
      input.helm.remote.reset();
    }
    std::ranges::move(input.reach(), std::inserter(result_.reached, result_.reached.end()));
    if (input.helm.remote) input.path = input.helm.remote->text();
    if (!input.path.empty() && !input.helm.remote && isExcluded(identityOf(input.path), setup_)) {
      addUnique(result_.skipped[SkipReason::Excluded], input.path);
      return;
    }
    input.reported = input.isWhollyChanged || result_.changes.touch(input);
    if (closesCycle(input) || !followed_.insert(sameness(input)).second) return;
    const bool isNeeded =
        input.reported || !input.isRendered() || mayHoldDeployer(input) || isDependedOn(*input.deployer);
    (isNeeded ? queued_ : unaffected_).push_back(std::make_shared<Input>(std::move(input)));
  }

  bool isDependedOn(const Manifest& deployer) const {
    return deployer.kind() == "Kustomization" && dependedOn_.contains(deployer.name());
  }

  // Equal for two that would give one cluster the same objects.
  static std::string sameness(const Input& input) {
    Value all = Value::list({rootOf(input).path, input.path, input.inNamespace, input.deployer->title(),
                             input.kustomize.edits, Value::listOf(input.values), Value::listOf(input.helm.options),
                             Value::listOf(input.helm.postRenderers)});
    for (const InlineValues& values : input.helm.values) all.append(values.tree);
    if (input.kustomize.substitution) all.append(toValue(input.kustomize.substitution->variables));
    return toJson(all);
  }

  // To install oneself is usual, and no fault.
  bool closesCycle(const Input& input) {
    constexpr std::size_t kDeepest = 32;
    const Manifest& deployer = *input.deployer;
    Strings chain{deployer.title()};
    for (const Input* above = deployer.input.get(); above->deployer; above = above->deployer->input.get()) {
      chain.insert(chain.begin(), above->deployer->title());
      const bool isRepeat = above->deployer->kind() == deployer.kind() && above->deployer->name() == deployer.name() &&
                            mayShareNamespace(*above->deployer, deployer) &&
                            (above->path == input.path || !input.isRendered());
      if (!isRepeat && chain.size() < kDeepest) continue;
      if (chain.size() > 2 && input.reported)
        noteGap({fmt::format("is not followed again, since it closes a cycle: {}", join(chain, " -> ")),
                 "let only one of them install the other"},
                input.deployer, nullptr);
      return true;
    }
    return false;
  }

  // Whether a change may have altered this object.
  bool isAffected(const Manifest& manifest) {
    const Input& input = *manifest.input;
    const Changes& changes = result_.changes;
    if (changes.areEverything() || input.isWhollyChanged || regenerated_.contains(&manifest) ||
        regenerated_.contains(manifest.generator.get()))
      return true;
    if (input.kind != Input::Kind::Kustomization || !input.reported) return input.reported;
    const auto isChanged = [&](const std::string& file) { return changes.cover(file); };
    return std::ranges::any_of(input.otherFiles, isChanged) ||
           isChanged(std::string(sources_.locate(manifest, Path()).file()));
  }

  void noteGap(const Gap& gap, const ManifestPtr& deployer, const Input* input) {
    Unseen& unseen = result_.unseen.emplace_back(Unjudged{gap.reason, gap.remedy}, deployer);
    Unjudged& what = unseen.what;
    const bool isChart = input != nullptr && input->kind == Input::Kind::Chart;
    what.subject = deployer ? Target{deployer->kind(), deployer->name()}
                            : Target{isChart ? "chart" : "kustomization", input->path};
    what.location = deployer ? sources_.locate(*deployer, Path())
                             : Location::ofFile(tidy(isChart ? fs::path(input->path) / "Chart.yaml"
                                                             : kustomizationFileIn(input->path).value_or(input->path)));
    if (!isChart || !gap.values) return;
    const Value values = mergedValues(*input);
    what.selections = selectionsIn(Field(valueAt(values, *gap.values), *gap.values));
    for (Unjudged::Selection& selection : what.selections)
      selection.location = sources_.locateValue(*input, selection.path).value_or(what.location);
  }

  SourcePtr textOf(Input& input) {
    if (input.kind == Input::Kind::File) return readFile(input.path);
    if (input.kind == Input::Kind::StandardInput) return readStandardInput();
    std::string text;
    if (input.gaps.empty())
      text = input.kind == Input::Kind::Chart ? renderChart(input, shelf_, setup_)
                                              : renderKustomization(input, setup_.options.input);
    return makeSource(input.path + " (rendered)", std::move(text));
  }

  void load(const std::vector<std::shared_ptr<Input>>& inputs) {
    std::vector<std::optional<InputError>> faults(inputs.size());
    std::vector<char> encrypted(inputs.size());
    const bool renders = std::ranges::any_of(inputs, [](const auto& input) { return input->isRendered(); });
    forEachInParallel(inputs.size(), renders ? "rendered" : "loaded", "inputs", [&](std::size_t i) {
      Input& input = *inputs[i];
      if (input.source || failed_.contains(&input)) return;
      try {
        const auto known = result_.texts.find(input.key());
        input.source = known != result_.texts.end() ? known->second : textOf(input);
      } catch (const EncryptedInput&) {
        encrypted[i] = 1;
      } catch (const InputError& fault) {
        if (input.deployer && mentions(fault.what(), "execution error") && asksTheCluster(input)) {
          input.gaps.push_back({fmt::format("has a chart that asks the cluster what it serves, and {}", fault.what()),
                                "render it with `helm template --api-versions`, and pipe that to `podberth lint -`"});
          input.source = makeSource(input.path, "");
          return;
        }
        faults[i] = fault;
      }
    });
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Input& input = *inputs[i];
      if (!faults[i] && encrypted[i] == 0) continue;
      failed_.insert(&input);
      if (!input.reported) continue;
      if (!faults[i]) {
        result_.skipped[SkipReason::Encrypted].push_back(input.path);
      } else if (input.deployer && input.isRendered()) {
        result_.faults.emplace_back(sources_.locate(*input.deployer, Path()),
                                    fmt::format("{}: {}", input.deployer->title(), faults[i]->what()), faults[i]->help);
      } else {
        result_.faults.push_back(*faults[i]);
      }
    }
  }

  // What was found keeps its order, and what it installs comes after.
  void finish() {
    std::ranges::stable_sort(loaded_, {}, [this](const std::shared_ptr<Input>& input) {
      return input->deployer ? order_.size() : order_.at(input.get());
    });
    for (const std::shared_ptr<Input>& input : loaded_) result_.inputs.push_back(*input);
    if (result_.reached.empty()) return;
    for (const SkipReason reason : {SkipReason::UnusedValues, SkipReason::Fragment, SkipReason::BesideChart})
      std::erase_if(result_.skipped[reason],
                    [this](const std::string& path) { return result_.reached.contains(identityOf(path)); });
    std::erase_if(result_.skipped, [](const auto& entry) { return entry.second.empty(); });
  }

  Discovery& result_;
  const Setup& setup_;
  ChartShelf shelf_;
  ManifestIndex index_;
  SourceMap sources_;
  std::map<std::string, Checkout> checkouts_;
  std::vector<Held> held_;
  std::vector<std::shared_ptr<Input>> queued_;
  std::vector<std::shared_ptr<Input>> unaffected_;  // by the change that is reported on, so not rendered
  std::set<std::string> dependedOn_;
  std::set<const Manifest*> regenerated_;  // those whose generators or overrides are in a changed file
  std::vector<ManifestPtr> deployers_;
  std::vector<std::shared_ptr<Input>> loaded_;
  std::map<const Input*, std::size_t> order_;
  std::set<const Input*> failed_;
  std::set<std::string> followed_;
};

}  // namespace

void loadAll(Discovery& discovery, const Setup& setup) { Worklist(discovery, setup).run(); }

}  // namespace podberth
