#include "lint/discovery/changes.h"

#include <algorithm>
#include "lint/io/paths.h"

namespace podberth {

Changes::Changes(const Strings& paths, std::set<std::string> inputs) : everything_(false), inputs_(std::move(inputs)) {
  for (const std::string& path : paths) identities_.insert(identityOf(path));
}

bool Changes::cover(const std::string& path) const {
  if (everything_) return true;
  fs::path at = identityOf(path);
  while (!identities_.contains(at.string()) && at != at.parent_path()) at = at.parent_path();
  return identities_.contains(at.string());
}

bool Changes::reachInto(const std::string& folder) const {
  const std::string own = identityOf(folder);
  return everything_ || std::ranges::any_of(identities_, [&](const std::string& path) { return isWithin(path, own); });
}

bool Changes::touch(const Input& input) const {
  if (everything_ || input.kind == Input::Kind::StandardInput) return true;
  const auto isCovered = [this](const std::string& path) { return cover(path); };
  if (inputs_.contains(input.title())) return true;
  if (!input.isRendered()) return cover(input.path);
  const auto isTouched = [this](const std::string& folder) { return cover(folder) || reachInto(folder); };
  return std::ranges::any_of(input.files.manifests, isCovered) ||
         std::ranges::any_of(input.files.settings, isCovered) || std::ranges::any_of(input.files.trees, isTouched);
}

}  // namespace podberth
