#include "lint/source/named_paths.h"

#include "lint/source/kustomization.h"

namespace podberth {
namespace {

bool isAtOrBelowOneOf(fs::path path, const std::set<std::string>& places) {
  while (!places.contains(path.string())) {
    if (path == path.parent_path()) return false;
    path = path.parent_path();
  }
  return true;
}

}  // namespace

fs::path meantBy(const std::string& named, const InputOptions& options) {
  const fs::path path = tidy(named);
  const bool standsForFolder = path.filename() == "Chart.yaml" || kustomizationFileIn(path.parent_path()) == path;
  return standsForFolder && !options.noRender ? fs::path(tidy(path.parent_path())) : path;
}

NamedPaths::NamedPaths(const InputOptions& options) {
  const Strings byDefault{options.context.empty() ? "." : options.context};
  for (const std::string& named : options.paths.empty() ? byDefault : options.paths) {
    const fs::path path = meantBy(named, options);
    identities_.insert(identityOf(path));
    asWritten_.insert(tidy(fs::absolute(path)));
  }
}

bool NamedPaths::hold(const fs::path& file) const {
  return isAtOrBelowOneOf(identityOf(file), identities_) || isAtOrBelowOneOf(tidy(fs::absolute(file)), asWritten_);
}

bool NamedPaths::holdTarget(const fs::path& file) const { return isAtOrBelowOneOf(identityOf(file), identities_); }

}  // namespace podberth
