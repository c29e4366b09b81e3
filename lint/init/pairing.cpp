#include "lint/init/pairing.h"

#include <fmt/format.h>
#include <algorithm>
#include "lint/diff/outline.h"
#include "lint/io/paths.h"

namespace podberth {

namespace {

using Candidates = std::vector<const FoundCluster*>;

// Keeps those that score highest, unless none scores at all. Returns whether any did.
template <class Score>
bool keepBest(Candidates& candidates, Score score) {
  std::int64_t best = 0;
  for (const FoundCluster* one : candidates) best = std::max<std::int64_t>(best, score(*one));
  if (best > 0) std::erase_if(candidates, [&](const FoundCluster* one) { return score(*one) < best; });
  return best > 0;
}

// A cluster that names no stage is production's, or else the only one.
bool suits(const FoundCluster& cluster, const std::string& stage) {
  return stage.empty() || cluster.stage.empty() || cluster.stage == stage;
}

// The labels and taints that the pods in a text ask for.
std::set<std::string> selectionsOf(std::string_view text) {
  static const Pattern kSelects(".*(nodeselector|nodeaffinity|toleration|topologykey).*");
  std::set<std::string> found;
  for (const Setting& one : outlineOf(text)) {
    if (kSelects.matches(one.path)) found.insert({one.key + "=" + one.value, one.value});
  }
  return found;
}

// How many of those only its own pools explain, leaving aside what any node has.
std::int64_t referencesTo(const FoundCluster& cluster, const std::set<std::string>& selections) {
  static const Pattern kOnAnyNode(
      R"((.*\.)?(kubernetes|k8s)\.io/.*|.*[cC]apacity-?[tT]ype|CriticalAddonsOnly|nvidia\.com/gpu)");
  std::set<std::string> met;
  for (const Pool& pool : selections.empty() ? std::span<const Pool>() : std::span(cluster.pools)) {
    for (const auto& [key, value] : pool.commonLabels()) {
      const bool isSelected = selections.contains(fmt::format("{}={}", key, value)) ||
                              (selections.contains(key) && selections.contains(value));
      if (isSelected && !kOnAnyNode.matches(key)) met.insert(fmt::format("{}={}", key, value));
    }
    for (const Taint& taint : pool.commonTaints()) {
      if (selections.contains(taint.key) && !kOnAnyNode.matches(taint.key)) met.insert(taint.key);
    }
  }
  return std::ssize(met);
}

std::string terraformOf(const FoundCluster& cluster, const Repository& repository) {
  std::string text;
  for (const FoundCluster::PoolSource& source : cluster.sources) {
    for (const std::string& name : namesIn(source.from))
      text += name.ends_with(".tf") ? repository.textOf(fs::path(source.from) / name) : "";
    for (const std::string& file : source.varFiles) text += repository.textOf(file);
  }
  return text;
}

bool isIn(const FoundEnvironment& environment, const std::string& path) {
  return std::ranges::any_of(environment.paths,
                             [&](const std::string& own) { return own == "." || isWithin(path, own); }) ||
         std::ranges::any_of(environment.charts,
                             [&](const auto& chart) { return chart.path == path || chart.values == path; });
}

class Pairer {
 public:
  Pairer(const Repository& repository, const std::vector<FoundCluster>& clusters) : repository_(repository) {
    for (const FoundCluster& one : clusters) {
      all_.push_back(&one);
      terraform_[&one] = terraformOf(one, repository);
    }
  }

  // Null unless just one stands out.
  const FoundCluster* clusterFor(const FoundEnvironment& environment) const {
    const std::set<std::string> words = wordsOf(environment.name);
    Candidates left = suiting(stageOf(words));
    std::string text;
    for (const Repository::Part& part : repository_.parts)
      text += isIn(environment, part.path) ? "\n---\n" + part.text : "";
    const bool isChosen =
        keepBest(left,
                 [&](const FoundCluster& one) {
                   return std::ranges::any_of(environment.paths, [&](const std::string& path) {
                     return mentions(path, "/") && mentions(terraform_.at(&one), path + "\"");
                   });
                 }) ||
        keepBest(left,
                 [&](const FoundCluster& one) {
                   return wordsOf(one.name) == words || wordsOf(one.declaredName) == words;
                 }) ||
        keepBest(left, [&](const FoundCluster& one) { return std::ranges::includes(one.words, words); });
    // Clusters that are alike have the same labels, so those alone tie only a stage to a cluster.
    const bool isStage = !stageOf(words).empty();
    const bool isSelected =
        (isChosen || isStage) && keepBest(left, [selections = selectionsOf(text)](const FoundCluster& one) {
          return referencesTo(one, selections);
        });
    const bool isLeftOver =
        stageOf(words) == "prod" && keepBest(left, [](const FoundCluster& one) { return one.hasOwnPools(); });
    return left.size() == 1 && (isChosen || isSelected || isLeftOver) ? left.front() : nullptr;
  }

  // Each on which the part may run, or none if nothing tells.
  Candidates clustersFor(const Repository::Part& part) const {
    const std::set<std::string> words = wordsOf(part.path);
    Candidates left = suiting(stageOf(words));
    const bool isSelected = keepBest(left, [selections = selectionsOf(part.text)](const FoundCluster& one) {
      return referencesTo(one, selections);
    });
    const std::size_t before = left.size();
    keepBest(left, [&](const FoundCluster& one) { return std::ranges::includes(words, wordsOf(one.name)); });
    // The deepest folder that holds both.
    const bool isNear = keepBest(left, [&](const FoundCluster& one) {
      const fs::path own = part.path;
      const fs::path home = one.sources.front().from;
      return std::distance(own.begin(), std::ranges::mismatch(own, home).in1);
    });
    if (isSelected)
      keepBest(left, [&](const FoundCluster& one) {
        return std::ranges::count_if(one.words, [&](const std::string& word) { return words.contains(word); });
      });
    // With nothing else to go by, it is for its own stage's cluster, or else for production's.
    if (!isSelected && left.size() == before) {
      const std::string stage = stageOf(words).empty() ? "prod" : stageOf(words);
      std::erase_if(left, [&](const FoundCluster* one) {
        return !one->hasOwnPools() || (one->stage != stage && (stage != "prod" || !one->stage.empty()));
      });
      return left.size() == 1 ? left : Candidates();
    }
    const auto isTwin = [&](const FoundCluster* one) {
      return one->sources.front().from == left.front()->sources.front().from;
    };
    return isSelected || left.size() == 1 || (isNear && std::ranges::all_of(left, isTwin)) ? left : Candidates();
  }

  bool declaresWorkloads(const FoundCluster& cluster) const {
    static const Pattern kWorkload(
        R"((?s).*\bresource\s+"(helm_release|kubectl_manifest|kubernetes_(manifest|deployment|stateful|daemon|job|cron|pod)).*)");
    return kWorkload.matches(terraform_.at(&cluster));
  }

 private:
  Candidates suiting(const std::string& stage) const {
    Candidates left = all_;
    std::erase_if(left, [&](const FoundCluster* one) { return !suits(*one, stage); });
    return left;
  }

  const Repository& repository_;
  Candidates all_;
  std::map<const FoundCluster*, std::string> terraform_;
};

// The fewest folders and files that hold all of `own`, reach no higher than they need to, and hold none of `others`.
Strings coverOf(const Strings& own, const Strings& others) {
  const auto isFree = [&](const fs::path& folder) {
    return folder.has_relative_path() &&
           std::ranges::none_of(others, [&](const std::string& path) { return isWithin(path, folder); });
  };
  std::map<std::string, fs::path> covers;  // by the highest folder that is free
  for (const std::string& path : own) {
    fs::path top = path;
    while (isFree(top.parent_path())) top = top.parent_path();
    fs::path& cover =
        covers.try_emplace(top, isFolder(path) || top == path ? fs::path(path) : fs::path(path).parent_path())
            .first->second;
    while (!isWithin(path, cover)) cover = cover.parent_path();
  }
  Strings paths;
  for (const auto& [top, cover] : covers) {
    if (std::ranges::none_of(paths, [&, &one = cover](const std::string& path) { return isWithin(one, path); }))
      paths.push_back(cover);
  }
  return paths;
}

}  // namespace

Pairing::Pairing(const Repository& repository, const std::vector<FoundCluster>& clusters)
    : environments(namedEnvironments(repository, clusters)) {
  const auto suitsTheCluster = [&](const FoundEnvironment& one) {
    return suits(clusters.front(), stageOf(wordsOf(one.name)));
  };
  if (clusters.empty() || (clusters.size() == 1 && std::ranges::all_of(environments, suitsTheCluster))) {
    onlyCluster = clusters.empty() ? nullptr : &clusters.front();
    if (environments.size() == 1 && environments.front().charts.empty() && environments.front().helmfile.empty())
      environments.clear();
    return;
  }
  const Pairer pairer(repository, clusters);
  Strings taken;
  for (FoundEnvironment& one : environments) {
    one.cluster = pairer.clusterFor(one);
    std::ranges::copy(one.paths, std::back_inserter(taken));
    for (const FoundEnvironment::Chart& chart : one.charts) taken.insert(taken.end(), {chart.path, chart.values});
  }
  const auto isPlaced = [&](const Repository::Part& part) {
    return std::ranges::any_of(environments, [&](const FoundEnvironment& one) { return isIn(one, part.path); }) ||
           std::ranges::any_of(repository.installed, [&](const std::string& path) {
             return !environments.empty() && isWithin(part.path, path);
           });
  };
  // A base runs only as its overlays patch it.
  std::set<std::string> bases;
  for (const Repository::Part& part : repository.parts) {
    bases.insert(part.uses.begin(), part.uses.end());
    if (!part.uses.empty() && isPlaced(part)) taken.insert(taken.end(), part.uses.begin(), part.uses.end());
  }
  std::map<std::string, Candidates> homes;
  for (const Repository::Part& part : repository.parts) {
    if (part.mayMakePods && !bases.contains(part.path) && !isPlaced(part)) homes[part.path] = pairer.clustersFor(part);
  }
  for (const FoundCluster& cluster : clusters) {
    Strings own;
    Strings others = taken;
    for (const auto& [path, candidates] : homes) {
      if (!candidates.empty()) (contains(candidates, &cluster) ? own : others).push_back(path);
    }
    const std::string& home = cluster.sources.front().from;
    for (const FoundCluster& other : clusters) {
      if (other.sources.front().from != home) others.push_back(other.sources.front().from);
    }
    if (std::ranges::count(environments, &cluster, &FoundEnvironment::cluster) == 0) {
      if (own.empty() && !cluster.hasOwnPools()) continue;
      std::string name = cluster.name;
      for (int number = 2; std::ranges::count(environments, name, &FoundEnvironment::name) > 0; ++number)
        name = cluster.name + "-" + std::to_string(number);
      environments.push_back({.name = name, .cluster = &cluster});
    }
    FoundEnvironment& environment = *std::ranges::find(environments, &cluster, &FoundEnvironment::cluster);
    // One overlay does not name a cluster that runs more than that.
    if (!own.empty() && wordsOf(environment.name).size() > 1 &&
        std::ranges::count(environments, cluster.name, &FoundEnvironment::name) == 0)
      environment.name = cluster.name;
    environment.isGuess = std::ranges::any_of(own, [&](const std::string& path) {
      return homes[path].size() < clusters.size() && !std::ranges::includes(wordsOf(path), wordsOf(cluster.name));
    });
    std::ranges::move(coverOf(own, others), std::back_inserter(environment.paths));
    if (!isIn(environment, home) &&
        ((environment.paths.empty() && environment.charts.empty()) || pairer.declaresWorkloads(cluster)))
      environment.paths.push_back(home);
  }
  Strings left;
  for (const FoundEnvironment& one : environments) std::ranges::copy(one.paths, std::back_inserter(taken));
  for (const auto& [path, candidates] : homes) {
    if (std::ranges::none_of(environments, [&, &own = path](const FoundEnvironment& one) { return isIn(one, own); }))
      left.push_back(path);
  }
  unpaired = coverOf(left, taken);
}

}  // namespace podberth
