#include "lint/init/repository.h"

#include <algorithm>
#include "lint/diff/outline.h"
#include "lint/gitops/deployers.h"
#include "lint/io/gitignore.h"
#include "lint/source/chart_folder.h"
#include "lint/source/kustomization.h"
#include "lint/source/recognise.h"

namespace podberth {

namespace {

const std::map<std::string_view, std::string_view>& stages() {
  static const std::map<std::string_view, std::string_view> kStages{
      {"prod", "prod"},   {"production", "prod"}, {"prd", "prod"},        {"staging", "staging"}, {"stage", "staging"},
      {"stg", "staging"}, {"dev", "dev"},         {"development", "dev"}, {"test", "test"},       {"qa", "qa"},
      {"uat", "uat"},     {"preprod", "preprod"}, {"sandbox", "sandbox"}};
  return kStages;
}

bool mentionsPods(std::string_view text) {
  return mayHoldDeployer(text) ||
         std::ranges::any_of(
             StringViews{"containers:", "\"containers\":", "odeSelector", "node_selector",
                         "olerations:", "requests:", "singleuser:", "releases:", "helmfiles:", "kind: NodePool"},
             [&](std::string_view word) { return mentions(text, word); });
}

void noteInstalled(std::string_view text, Repository& repository) {
  for (const Setting& setting : mayHoldDeployer(text) ? outlineOf(text) : Settings()) {
    if (setting.key == "path" || setting.key == "chart") repository.installed.insert(tidy(setting.value));
  }
}

void addFile(const fs::path& file, Repository& repository) {
  static const Pattern kData(R"(.*\.(ya?ml|json)(\.gotmpl)?)");
  const std::string path = tidy(file);
  if (path.ends_with(".tf") || file.filename() == "terragrunt.hcl")
    repository.terraformFolders.insert(tidy(file.parent_path()));
  if (path.ends_with(".jsonnet")) repository.jsonnetFiles.push_back(path);
  if (path.ends_with(".tfvars") || path.ends_with(".tfvars.json")) {
    repository.variableFiles.push_back(path);
  } else if (kData.matches(path) && file.filename() != kPolicyName && kustomizationFileIn(file.parent_path()) != file) {
    std::string text = repository.textOf(path);
    noteInstalled(text, repository);
    const bool isManifest = mentions(text, "apiVersion") && mentions(text, "kind") && mentions(text, "metadata");
    const bool mayMakePods = mentionsPods(text) && (isTestData(path) || !isSeldomDeployed(path));
    repository.parts.push_back({isManifest ? Repository::Part::Kind::Manifests : Repository::Part::Kind::Values, path,
                                std::move(text), mayMakePods});
  }
}

void addFolder(const fs::path& folder, const GitIgnore& outer, Repository& repository) {
  if (isChart(folder)) {
    repository.parts.push_back(
        {Repository::Part::Kind::Chart, tidy(folder), repository.textOf(folder / "values.yaml"), true});
    for (const std::string& file : filesOfChart(folder / "templates", repository.boundary))
      noteInstalled(repository.textOf(file), repository);
    return;
  }
  if (kustomizationFileIn(folder)) {
    const SourceFiles files = Kustomization::read(folder, repository.boundary).files;
    std::string text;
    for (const Strings* some : {&files.manifests, &files.settings}) {
      for (const std::string& file : *some) text += "\n---\n" + repository.textOf(file);
    }
    Strings uses(files.folders.begin() + 1, files.folders.end());
    for (const Strings* some : {&files.manifests, &files.settings}) uses.insert(uses.end(), some->begin(), some->end());
    const bool mayMakePods = mentionsPods(text);
    repository.parts.push_back(
        {Repository::Part::Kind::Kustomization, tidy(folder), std::move(text), mayMakePods, std::move(uses)});
  }
  const std::string identity = identityOf(folder);
  const GitIgnore rules = outer.entering(identity);
  for (const std::string& name : namesIn(folder)) {
    const fs::path path = folder / name;
    if (name.starts_with('.') || name == "node_modules" || fs::is_symlink(path) ||
        rules.ignores(fs::path(identity) / name, isFolder(path)))
      continue;
    if (!isFolder(path)) {
      addFile(path, repository);
    } else if (!isTestData(name)) {
      addFolder(path, rules, repository);
    } else {
      Repository inside{repository.boundary};
      addFolder(path, rules, inside);
      if (std::ranges::any_of(inside.parts, &Repository::Part::mayMakePods)) repository.fixtures.push_back(tidy(path));
    }
  }
}

}  // namespace

Repository readRepository(const Strings& paths, const Boundary& boundary) {
  Repository repository{boundary};
  for (const std::string& path : paths) {
    if (isFolder(path)) addFolder(path, GitIgnore::above(identityOf(path)), repository);
    if (isFile(path)) addFile(path, repository);
  }
  return repository;
}

std::string Repository::textOf(const std::string& file) const {
  try {
    return std::string(boundary.read(file)->text);
  } catch (const InputError&) {
    return {};
  }
}

std::set<std::string> wordsOf(std::string_view name) {
  std::string text = lowercase(name);
  std::ranges::replace_if(text, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::set<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    if (!word.empty()) words.emplace(stages().contains(word) ? stages().at(word) : word);
  }
  return words;
}

std::string stageOf(const std::set<std::string>& words) {
  const auto isStage = [](const std::string& word) { return stages().contains(word); };
  return std::ranges::count_if(words, isStage) == 1 ? *std::ranges::find_if(words, isStage) : "";
}

}  // namespace podberth
