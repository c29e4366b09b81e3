#include "lint/source/kustomization.h"

#include <algorithm>
#include <functional>
#include <set>
#include "lint/source/chart_folder.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/model/primitives/pattern.h"

namespace podberth {
namespace {

// Set within a transformer, a generator or a validator: the folder that lists it, from which its own paths start.
using ListedIn = std::optional<fs::path>;

// As Go matches the names of fields: in any case, and with a long s for an s.
std::string folded(std::string_view key) {
  constexpr std::string_view kLongS = "\u017F";
  std::string name = lowercase(key);
  for (std::size_t at = 0; (at = name.find(kLongS, at)) != std::string::npos;) name.replace(at, kLongS.size(), "s");
  return name;
}

class KustomizationWalk {
 public:
  explicit KustomizationWalk(const Boundary& boundary) : boundary_(boundary) {}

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
      const std::string name = folded(section.key);
      const bool listsPlugins = name == "transformers" || name == "generators" || name == "validators";
      collect(section, name, folder, listsPlugins ? folder : listedIn);
    }
  }

 private:
  static std::vector<Value> documentsOf(const std::function<SourcePtr()>& read,
                                        std::optional<InputError>* fault = nullptr) {
    std::vector<Value> documents;
    try {
      for (const Chunk& chunk : splitDocuments(read())) documents.push_back(parseChunk(chunk));
    } catch (const InputError& error) {
      if (fault != nullptr) fault->emplace(error).location.excerpt = {};  // the line may hold a Secret's literal
      documents.emplace_back();
    }
    return documents;
  }

  std::vector<Value> documentsIn(const fs::path& file) {
    return documentsOf([&] { return boundary_.read(file.string()); }, &result.fault);
  }

  void collectChart(const fs::path& folder) {
    if (!isChart(folder)) return;
    addUnique(result.files.folders, tidy(folder));
    if (boundary_.holds(folder))
      std::ranges::move(filesOfChart(tidy(folder), boundary_), std::back_inserter(result.files.settings));
  }

  // Any string that names a file is taken for a use of it, which covers every kind of patch and generator.
  void collect(const Value& value, std::string_view section, const fs::path& folder, const ListedIn& listedIn) {
    static const Pattern kRemote(R"((?i)((https?|ssh|file)://|git::|[a-z][\w-]*@|(github|gitlab)\.com[/:]).*)");
    if (value.key == "literals") return;
    for (const Value& child : value.children) collect(child, section, folder, listedIn);
    if (!value.isString() || value.text.empty()) return;
    if (listedIn && mentions(value.text, ":"))
      collectSettings(documentsOf([&] { return makeSource("", value.text); }), *listedIn);
    if (mentions(value.text, "\n")) return;
    const fs::path path = folder / value.text.substr(isFile(folder / value.text) ? 0 : value.text.find('=') + 1);
    const bool resource = section == "resources" || section == "bases" || section == "components";
    const bool isLoaded = resource || listedIn || value.key == "path" ||
                          contains(StringViews{"crds", "configurations", "patchesstrategicmerge"}, section) ||
                          (section.ends_with("generator") && value.key.empty());
    if (isLoaded && kRemote.matches(value.text.substr(section.ends_with("generator") ? value.text.find('=') + 1 : 0))) {
      result.hasRemotes = true;
    } else if (isFile(path)) {
      if (files_.emplace(resource, tidy(path)).second)
        (resource ? result.files.manifests : result.files.settings).push_back(tidy(path));
      if (listedIn) collectSettings(documentsIn(path), *listedIn);
    } else if ((resource || listedIn) && isFolder(path)) {
      addUnique(result.files.folders, tidy(path));
      enter(tidy(path), listedIn);
    }
  }

  // A plugin's settings may name further files.
  void collectSettings(const std::vector<Value>& documents, const fs::path& folder) {
    for (const Value& settings : documents) {
      if (settings.isCollection()) collect(settings, "", folder, {});
    }
  }

  const Boundary& boundary_;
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

Kustomization Kustomization::read(const fs::path& folder, const Boundary& boundary, const Value& edits) {
  KustomizationWalk walk(boundary);
  walk.result.files.folders = {tidy(folder)};
  walk.enter(folder, {});
  walk.collectAll(edits, folder, {});
  return std::move(walk.result);
}

}  // namespace podberth
