#include "lint/source/chart_folder.h"

#include <set>
#include "lint/io/files.h"
#include "lint/source/recognise.h"
#include "rules/document/parser/parse.h"
#include "rules/document/parser/split.h"
#include "rules/model/primitives/pattern.h"

namespace podberth {

namespace {

void listFiles(const fs::path& folder, const Boundary& boundary, std::set<std::string>& entered, Strings& files) {
  if (!entered.insert(identityOf(folder)).second) return;
  for (const std::string& name : namesIn(folder)) {
    if (name == ".git") continue;
    std::error_code error;
    const fs::path path = folder / name;
    const bool leadsOut = fs::is_symlink(path, error) && !boundary.holds(path);
    if (leadsOut || isFile(path)) {
      files.push_back(path.string());
    } else if (isFolder(path)) {
      listFiles(path, boundary, entered, files);
    }
  }
}

}  // namespace

bool isChart(const fs::path& folder) { return isFile(folder / "Chart.yaml"); }

Value readChartFile(const std::string& folder) {
  Value chart = Value::map();
  try {
    for (const char* name : {"Chart.yaml", "requirements.yaml"}) {
      const fs::path file = fs::path(folder) / name;
      for (const Chunk& chunk : isFile(file) ? splitDocuments(readFile(file.string())) : std::vector<Chunk>())
        mergeInto(chart, parseChunk(chunk));
    }
    return chart;
  } catch (const InputError&) {
    return {};
  }
}

Strings filesOfChart(const std::string& folder, const Boundary& boundary) {
  Strings files;
  std::set<std::string> entered;
  listFiles(folder, boundary, entered, files);
  return files;
}

std::optional<std::string> heldDependency(const std::string& folder, const Value& dependency) {
  static const Pattern kVersioned(R"(-v?\d.*\.tgz)");
  const std::string& name = dependency["name"].text;
  for (const std::string& entry : namesIn(fs::path(folder) / "charts")) {
    std::string path = (fs::path(folder) / "charts" / entry).string();
    if (isFolder(path) ? readChartFile(path)["name"].text == name
                       : entry.starts_with(name) && kVersioned.matches(entry.substr(name.size())))
      return path;
  }
  return std::nullopt;
}

std::optional<std::string> linkedDependency(const std::string& folder, const Value& dependency) {
  constexpr std::string_view kScheme = "file://";
  const std::string& repository = dependency["repository"].text;
  if (!repository.starts_with(kScheme)) return std::nullopt;
  const std::string path = tidy(fs::path(folder) / repository.substr(kScheme.size()));
  return isChart(path) ? std::optional(path) : std::nullopt;
}

Strings linkedDependencies(const std::string& folder, const Boundary& boundary) {
  Strings found;
  std::set<std::string> seen{identityOf(folder)};
  for (Strings waiting{folder}; !waiting.empty();) {
    const std::string chart = std::move(waiting.back());
    waiting.pop_back();
    const Value description = readChartFile(chart);
    for (const Value& dependency : description["dependencies"].items()) {
      const auto linked = linkedDependency(chart, dependency);
      const auto path = linked ? linked : heldDependency(chart, dependency);
      if (!path || !boundary.holds(*path) || !seen.insert(identityOf(*path)).second) continue;
      if (linked) found.push_back(*path);
      waiting.push_back(*path);
    }
  }
  return found;
}

Strings manifestsBesideChart(const std::string& folder, const Boundary& boundary) {
  static const Pattern kHelmsOwn(R"((templates|charts|crds|node_modules)/.*|Chart\.yaml|values.*)");
  Strings files = filesOfChart(folder, boundary);
  std::erase_if(files, [&](const std::string& file) {
    return (!file.ends_with(".yaml") && !file.ends_with(".yml")) ||
           kHelmsOwn.matches(fs::path(file).lexically_relative(folder).string()) || !boundary.holds(file) ||
           !seemsToHoldObjects(file);
  });
  return files;
}

}  // namespace podberth
