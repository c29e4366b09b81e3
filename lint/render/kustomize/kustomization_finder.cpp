#include <fmt/format.h>
#include "lint/io/terminal.h"
#include "lint/render/kustomize/kustomize.h"
#include "lint/source/kustomization.h"

namespace podberth {
namespace {

// The folders below a kustomization of which it uses a few parts, and whose other overlays are not the user's own.
std::set<std::string> vendorTreesOf(const std::string& identity, const Kustomization& parts) {
  static const Pattern kOwn("overlays?|envs?|environments?|clusters?|stages?|apps?|bases?|components?");
  std::set<std::string> trees;
  for (const std::string& folder : parts.files.folders) {
    const fs::path relative = fs::path(identityOf(folder)).lexically_relative(identity);
    const fs::path tree = fs::path(identity) / *relative.begin();
    if (relative.has_parent_path() && *relative.begin() != ".." && !kOwn.matches(relative.begin()->string()) &&
        !kustomizationFileIn(tree))
      trees.insert(tree.string());
  }
  return trees;
}

class KustomizationFinder final : public Finder {
 public:
  bool enter(const fs::path& folder, const std::string& identity, Walk& walk) override {
    if (vendorTrees_.contains(identity) && !walk.namedFolders.contains(identity)) {
      walk.found.skipped[SkipReason::UnusedVendor].push_back(folder.string());
      return true;
    }
    if (!kustomizationFileIn(folder)) return false;
    if (!walk.setup.options.input.noRender && addPrerendered(folder, identity, walk)) return true;
    add(folder, identity, walk);
    return false;
  }

  // A base or a patch is judged only through the kustomizations that use it.
  void finish(Walk& walk) override {
    std::erase_if(walk.found.inputs, [&](const Input& input) {
      if (!input.found || partsOfOthers_.empty()) return false;
      const std::string identity = identityOf(input.path);
      if (walk.setup.options.input.noRender && partsOfOthers_.contains(identity))
        walk.found.skipped[SkipReason::Fragment].push_back(input.path);
      return partsOfOthers_.contains(identity) && !walk.namedFolders.contains(identity);
    });
  }

 private:
  void add(const fs::path& folder, const std::string& identity, Walk& walk) {
    Kustomization parts = Kustomization::read(folder, walk.setup.boundary);
    for (const std::string& file : parts.files.settings) partsOfOthers_.insert(identityOf(file));
    if (walk.setup.options.input.noRender) return;
    for (const std::string& base : std::span(parts.files.folders).subspan(1)) partsOfOthers_.insert(identityOf(base));
    for (const std::string& file : parts.files.manifests) partsOfOthers_.insert(identityOf(file));
    const bool found = !walk.namedFolders.contains(identity);
    if (parts.isComponent || (found && !parts.hasResources)) {
      walk.found.skipped[SkipReason::Fragment].push_back(folder.string());
      return;
    }
    vendorTrees_.merge(vendorTreesOf(identity, parts));
    const auto renderer = std::make_shared<KustomizeRenderer>();
    renderer->hasRemotes = parts.hasRemotes;
    renderer->fault = parts.fault;
    Input& input = walk.found.inputs.emplace_back(Input::renderedBy(renderer, folder.string()));
    input.found = found;
    input.files = std::move(parts.files);
  }

  // Returns whether the folder holds its kustomization's output, which then stands for all of it.
  static bool addPrerendered(const fs::path& folder, const std::string& identity, Walk& walk) {
    const std::string& name = walk.setup.loaded.layout.prerendered;
    const fs::path file = folder / name;
    if (name.empty() || !isFile(file) || walk.setup.excludes(identityOf(file)) ||
        contains(Kustomization::read(folder, walk.setup.boundary).files.manifests, tidy(file)))
      return false;
    const bool isNew = walk.seen.insert(identityOf(file)).second;
    if (walk.mustRender.contains(identity)) return false;
    const fs::path own = *kustomizationFileIn(folder);
    tell(fmt::format("judging {}{}; name {} to render that instead", tidy(file),
                     fs::last_write_time(file) < fs::last_write_time(own)
                         ? ", which is older than the kustomization beside it"
                         : " in place of the kustomization beside it",
                     tidy(own)));
    if (isNew) walk.found.inputs.push_back({Input::Kind::File, tidy(file), true});
    walk.found.skipped[SkipReason::Prerendered].push_back(tidy(folder));
    return true;
  }

  std::set<std::string> vendorTrees_;
  std::set<std::string> partsOfOthers_;
};

}  // namespace

std::unique_ptr<Finder> kustomizationFinder() { return std::make_unique<KustomizationFinder>(); }

}  // namespace podberth
