#include "rules/importers/terraform/source.h"

#include <fmt/format.h>

#include <filesystem>

#include "rules/importers/terraform/resources.h"
#include "rules/terraform/terragrunt.h"

namespace podberth {
namespace {

// One expression under for_each is unknown for every pool, and is said once.
void mergeNotices(std::vector<InputError>& notices) {
  constexpr std::string_view kLead = "pool ";
  std::vector<std::pair<InputError, Strings>> merged;
  std::map<std::string, std::size_t> known;
  for (const InputError& notice : notices) {
    const std::string_view text = notice.what();
    // A NUL in the name ends the text early.
    const std::size_t colon = text.starts_with(kLead) && mentions(text, ": ") ? text.find(": ") : 0;
    const InputError rest(notice.location, std::string(text.substr(colon)), notice.help);
    const auto [entry, isNew] = known.try_emplace(rest.oneLine(), merged.size());
    if (isNew) merged.emplace_back(rest, Strings());
    if (colon > 0) merged[entry->second].second.emplace_back(text.substr(kLead.size(), colon - kLead.size()));
  }
  notices.clear();
  for (const auto& [rest, pools] : merged)
    notices.emplace_back(rest.location,
                         fmt::format("{}{}{}", pools.empty() ? "" : kLead, joinSome(pools, 2), rest.what()), rest.help);
}

ImportedPools importConfiguration(terraform::Configuration& configuration, const std::string& cluster) {
  ImportedPools result{.notices = configuration.notices(), .chosenCluster = cluster};
  importTerraformResources(capacityResources(configuration), Value::null(), locatorOf(configuration), result);
  std::map<std::string, int> uses;
  for (Pool& pool : result.pools) {
    if (const int nth = ++uses[pool.name]; nth > 1) pool.name += fmt::format("-{}", nth);
  }
  mergeNotices(result.notices);
  return result;
}

bool marksRoot(const terraform::Block& block) {
  if (block.type == "provider") return block.arguments.size() + block.blocks.size() > block.arguments.count("alias");
  return block.type == "terraform" && (block.block("backend") != nullptr || block.block("cloud") != nullptr);
}

}  // namespace

bool isTerraformFile(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename().string();
  return name.ends_with(".tf") || terraform::isSourceFile(name) || name == terraform::kTerragruntFile;
}

ImportedPools importTerraformSource(const TerraformSource& source, const FileReader& read, const FolderLister& list) {
  terraform::Configuration configuration(source.root, read, list);
  return importConfiguration(configuration, source.cluster);
}

TerraformSurvey surveyTerraform(const terraform::Root& root, const FileReader& read, const FolderLister& list) {
  using Kind = TerraformSurvey::Kind;
  terraform::Configuration configuration(root, read, list);
  const std::vector<terraform::Block>& blocks = configuration.rootSource().blocks;
  if (blocks.empty()) return {};
  TerraformSurvey found{Kind::Module, configuration.localModules(), configuration.unsetVariables(),
                        importConfiguration(configuration, {})};
  if (configuration.isTerragrunt()) {
    found.kind = Kind::Terragrunt;
    if (configuration.folder() != terraform::joinPath("", root.path))
      found.localModules.push_back(configuration.folder());
  } else if (std::ranges::any_of(blocks, marksRoot) ||
             std::ranges::any_of(configuration.files.list(configuration.folder()), terraform::isAutomaticTfvars)) {
    found.kind = Kind::Root;
  }
  return found;
}

}  // namespace podberth
