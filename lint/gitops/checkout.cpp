#include "lint/gitops/checkout.h"

#include <algorithm>
#include "lint/io/files.h"
#include "lint/io/paths.h"

namespace podberth {

namespace {

// The last step of a URL, which mirrors, forks and every spelling share. Empty if it is no URL.
std::string repositoryName(std::string_view url) {
  static const Pattern kUrl(R"((?i)((https?|ssh|git)://[^/]+/|[\w.-]+@[\w.-]+[:/]|[\w-]+(\.[\w-]+)+[:/])[\w~./%-]+)");
  url = trim(url);
  if (!kUrl.matches(url) || isPlaceholder(url)) return {};
  while (url.ends_with('/')) url.remove_suffix(1);
  if (url.ends_with(".git")) url.remove_suffix(4);
  return lowercase(url.substr(url.find_last_of("/:") + 1));
}

Strings remoteNames(const fs::path& top) {
  Strings names;
  const fs::path file = gitSettingsOf(top);
  if (!isFile(file)) return names;
  const std::string settings = readBytes(file.string());
  bool isRemote = false;
  for (const std::string_view line : split(settings, '\n')) {
    if (trim(line).starts_with('[')) isRemote = trim(line).starts_with("[remote ");
    std::string name = isRemote && trim(line).starts_with("url") ? repositoryName(line.substr(line.find('=') + 1)) : "";
    if (!name.empty()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

fs::path gitSettingsOf(const fs::path& top) {
  constexpr std::string_view kPointer = "gitdir:";
  fs::path folder = top / ".git";
  // In a submodule or a linked work tree, files say where git's folder is.
  if (const std::string text = isFile(folder) ? readBytes(folder.string()) : ""; text.starts_with(kPointer))
    folder = top / trim(std::string_view(text).substr(kPointer.size()));
  if (isFile(folder / "commondir")) folder /= trim(readBytes((folder / "commondir").string()));
  return folder / "config";
}

Checkout::Checkout(const std::string& file, const InputOptions& options) : showsAbsolute_(file.starts_with('/')) {
  const std::string folder = identityOf(isFolder(file) ? fs::path(file) : fs::path(file).parent_path());
  top_ = folder;
  if (const auto git = findUpwards(folder, ".git")) {
    top_ = git->string();
    names_ = remoteNames(*git);
  } else {
    for (const Strings& given : {options.paths, Strings{options.context, "."}}) {
      for (const std::string& path : given) {
        if (const std::string named = identityOf(path); isWithin(top_, named)) top_ = named;
      }
    }
  }
  for (fs::path root = folder; root.string() != top_; root = root.parent_path())
    roots_.insert(roots_.begin(), root.string());
  roots_.insert(roots_.begin(), top_);
}

bool Checkout::isAnother(std::string_view url) const {
  const std::string name = repositoryName(url);
  return !name.empty() && !names_.empty() && !contains(names_, name);
}

std::string Checkout::rootFor(std::string_view path) const {
  // With a remote, the top is known to be a repository's own.
  const auto found =
      std::ranges::find_if(roots_, [&](const std::string& root) { return !names_.empty() || findFrom(root, path); });
  return found != roots_.end() ? *found : top_;
}

std::optional<std::string> Checkout::find(std::string_view path) const {
  while (path.starts_with('/')) path.remove_prefix(1);
  return findFrom(rootFor(path), path);
}

std::optional<std::string> Checkout::findFrom(const std::string& folder, std::string_view path) const {
  const std::string identity = identityOf(fs::path(folder) / path);
  if (!isWithin(identity, top_) || isWithin(identity, top_ + "/.git") || (!isFile(identity) && !isFolder(identity)))
    return std::nullopt;
  return showsAbsolute_ ? identity : tidy(fs::path(identity).lexically_relative(identityOf(".")));
}

}  // namespace podberth
