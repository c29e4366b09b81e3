#include "lint/input/kustomization.h"

#include <set>
#include "lint/io/files.h"
#include "rules/document/parse.h"
#include "rules/document/split.h"

namespace podberth {
namespace {

class KustomizationWalk {
 public:
  Kustomization result;

  // Returns whether it is a component.
  bool enter(const fs::path& folder) {
    const auto file = kustomizationFileIn(folder);
    if (!file || !visited_.insert(identityOf(folder)).second) return false;

    result.otherFiles.push_back(tidy(*file));
    bool component = false;
    try {
      for (const Chunk& chunk : splitDocuments(readFile(file->string()))) {
        const Value root = parseChunk(chunk);
        component = component || root["kind"].text == "Component";
        for (const Value& section : root.members()) collect(section, section.key, folder);
      }
    } catch (const InputError&) {
      return false;
    }
    return component;
  }

 private:
  // Any string that names a file is taken for a use of it, which covers every kind of patch and generator.
  void collect(const Value& value, std::string_view section, const fs::path& folder) {
    for (const Value& child : value.children) collect(child, section, folder);
    if (!value.isString() || value.text.empty() || mentions(value.text, "\n")) return;
    const fs::path path = folder / value.text.substr(value.text.find('=') + 1);
    const bool resource = section == "resources" || section == "bases" || section == "components";
    std::error_code error;
    if (fs::is_regular_file(path, error)) {
      if (files_.emplace(resource, tidy(path)).second)
        (resource ? result.resourceFiles : result.otherFiles).push_back(tidy(path));
    } else if ((resource || section == "transformers" || section == "generators") && fs::is_directory(path, error)) {
      addUnique(result.folders, tidy(path));
      enter(tidy(path));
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

Kustomization Kustomization::read(const fs::path& folder) {
  KustomizationWalk walk;
  walk.result.isComponent = walk.enter(folder);
  return std::move(walk.result);
}

}  // namespace podberth
