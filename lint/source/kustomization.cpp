#include "lint/source/kustomization.h"

#include <algorithm>
#include <functional>
#include <set>
#include "lint/io/files.h"
#include "lint/source/chart_folder.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/model/primitives/pattern.h"

namespace podberth {
namespace {

// Set within a transformer, a generator or a validator: the folder that lists it, from which its own paths start.
using ListedIn = std::optional<fs::path>;

class KustomizationWalk {
 public:
  Kustomization result;

  void enter(const fs::path& folder, const ListedIn& listedIn) {
    const auto file = kustomizationFileIn(folder);
    const bool isTop = visited_.empty();
    if (!file || !visited_.emplace(identityOf(folder), listedIn ? identityOf(*listedIn) : "").second) return;
    result.files.settings.push_back(tidy(*file));
    for (const Value& root : documentsIn(*file)) {
      if (isTop) {
        result.isComponent = result.isComponent || root["kind"].text == "Component";
        const auto changesOthers = [](const Value& generator) {
          return generator.has("behavior") && generator["behavior"].text != "create";
        };
        const bool onlyMerges = std::ranges::any_of(root["configMapGenerator"].items(), changesOthers) ||
                                std::ranges::any_of(root["secretGenerator"].items(), changesOthers);
        result.hasResources = !onlyMerges || root.has("resources") || root.has("bases");
      }
      collectAll(root, folder, listedIn);
    }
  }

  void collectAll(const Value& root, const fs::path& folder, const ListedIn& listedIn) {
    const std::string& home = root["helmGlobals"]["chartHome"].text;
    for (const Value& chart : root["helmCharts"].items())
      collectChart(folder / (home.empty() ? "charts" : home) / chart["name"].text);
    for (const Value& section : root.members()) {
      const bool listsPlugins =
          section.key == "transformers" || section.key == "generators" || section.key == "validators";
      collect(section, section.key, folder, listsPlugins ? folder : listedIn);
    }
  }

 private:
  static std::vector<Value> documentsOf(const std::function<SourcePtr()>& read) {
    std::vector<Value> documents;
    try {
      for (const Chunk& chunk : splitDocuments(read())) documents.push_back(parseChunk(chunk));
    } catch (const InputError&) {
      documents.emplace_back();
    }
    return documents;
  }

  static std::vector<Value> documentsIn(const fs::path& file) {
    return documentsOf([&] { return readFile(file.string()); });
  }

  void collectChart(const fs::path& folder) {
    if (!isChart(folder)) return;
    addUnique(result.files.folders, tidy(folder));
    std::ranges::move(filesOfChart(tidy(folder), ""), std::back_inserter(result.files.settings));
  }

  // Any string that names a file is taken for a use of it, which covers every kind of patch and generator.
  void collect(const Value& value, std::string_view section, const fs::path& folder, const ListedIn& listedIn) {
    for (const Value& child : value.children) collect(child, section, folder, listedIn);
    if (!value.isString() || value.text.empty()) return;
    if (listedIn && mentions(value.text, ":"))
      collectSettings(documentsOf([&] { return makeSource("", value.text); }), *listedIn);
    if (mentions(value.text, "\n")) return;
    const fs::path path = folder / value.text.substr(isFile(folder / value.text) ? 0 : value.text.find('=') + 1);
    const bool resource = section == "resources" || section == "bases" || section == "components";
    if (isFile(path)) {
      if (files_.emplace(resource, tidy(path)).second)
        (resource ? result.files.manifests : result.files.settings).push_back(tidy(path));
      if (listedIn) collectSettings(documentsIn(path), *listedIn);
    } else if ((resource || listedIn) && isFolder(path)) {
      addUnique(result.files.folders, tidy(path));
      enter(tidy(path), listedIn);
    } else if (static const Pattern kRemote(R"((https?|ssh|file|git)(://|::|@).*|(github|gitlab)\.com[/:].*)");
               (resource || listedIn || value.key == "path") && kRemote.matches(value.text)) {
      result.hasRemotes = true;
    }
  }

  // A plugin's settings may name further files.
  void collectSettings(const std::vector<Value>& documents, const fs::path& folder) {
    for (const Value& settings : documents) {
      if (settings.isCollection()) collect(settings, "", folder, {});
    }
  }

  std::set<std::pair<std::string, std::string>> visited_;
  std::set<std::pair<bool, std::string>> files_;
};

}  // namespace

std::optional<fs::path> kustomizationFileIn(const fs::path& folder) {
  std::error_code error;
  for (const char* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    if (fs::is_regular_file(folder / name, error)) return folder / name;
  }
  return std::nullopt;
}

Kustomization Kustomization::read(const fs::path& folder, const Value& edits) {
  KustomizationWalk walk;
  walk.result.files.folders = {tidy(folder)};
  walk.enter(folder, {});
  walk.collectAll(edits, folder, {});
  return std::move(walk.result);
}

}  // namespace podberth
