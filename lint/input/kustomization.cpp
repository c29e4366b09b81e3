#include "lint/input/kustomization.h"

#include <algorithm>
#include <set>
#include "lint/io/files.h"
#include "lint/render/helm.h"
#include "rules/document/parse.h"
#include "rules/document/split.h"
#include "rules/model/pattern.h"

namespace podberth {
namespace {

class KustomizationWalk {
 public:
  Kustomization result;

  void enter(const fs::path& folder, bool holdsPlugins) {
    const auto file = kustomizationFileIn(folder);
    const bool isTop = visited_.empty();
    if (!file || !visited_.insert(identityOf(folder)).second) return;
    result.otherFiles.push_back(tidy(*file));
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
      collectAll(root, folder, holdsPlugins);
    }
  }

  void collectAll(const Value& root, const fs::path& folder, bool holdsPlugins) {
    const std::string& home = root["helmGlobals"]["chartHome"].text;
    for (const Value& chart : root["helmCharts"].items())
      collectChart(folder / (home.empty() ? "charts" : home) / chart["name"].text);
    for (const Value& section : root.members())
      collect(
          section, section.key, folder,
          holdsPlugins || section.key == "transformers" || section.key == "generators" || section.key == "validators");
  }

 private:
  static std::vector<Value> documentsIn(const fs::path& file) {
    std::vector<Value> documents;
    try {
      for (const Chunk& chunk : splitDocuments(readFile(file.string()))) documents.push_back(parseChunk(chunk));
    } catch (const InputError&) {
      documents.emplace_back();
    }
    return documents;
  }

  void collectChart(const fs::path& folder) {
    if (!isFile(folder / "Chart.yaml")) return;
    addUnique(result.folders, tidy(folder));
    std::ranges::move(filesOfChart(tidy(folder), ""), std::back_inserter(result.otherFiles));
  }

  // Any string that names a file is taken for a use of it, which covers every kind of patch and generator.
  void collect(const Value& value, std::string_view section, const fs::path& folder, bool isPlugin) {
    for (const Value& child : value.children) collect(child, section, folder, isPlugin);
    if (!value.isString() || value.text.empty()) return;
    if (mentions(value.text, "\n")) {
      if (isPlugin) collectInline(value.text, folder);
      return;
    }
    const fs::path path = folder / value.text.substr(isFile(folder / value.text) ? 0 : value.text.find('=') + 1);
    const bool resource = section == "resources" || section == "bases" || section == "components";
    if (isFile(path)) {
      if (!files_.emplace(resource, tidy(path)).second) return;
      (resource ? result.resourceFiles : result.otherFiles).push_back(tidy(path));
      // A transformer's settings may name further files.
      for (const Value& settings : isPlugin ? documentsIn(path) : std::vector<Value>())
        collect(settings, "", folder, false);
    } else if ((resource || isPlugin) && isFolder(path)) {
      addUnique(result.folders, tidy(path));
      enter(tidy(path), isPlugin);
    } else if (static const Pattern kRemote(R"((https?|ssh|file|git)(://|::|@).*|(github|gitlab)\.com[/:].*)");
               (resource || isPlugin || value.key == "path") && kRemote.matches(value.text)) {
      result.hasRemotes = true;
    }
  }

  void collectInline(const std::string& settings, const fs::path& folder) {
    try {
      collect(parseDocument(settings), "", folder, false);
    } catch (const SyntaxError&) {
      return;
    }
  }

  std::set<std::string> visited_;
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
  walk.enter(folder, false);
  walk.collectAll(edits, folder, false);
  return std::move(walk.result);
}

}  // namespace podberth
