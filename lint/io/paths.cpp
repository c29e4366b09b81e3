#include "lint/io/paths.h"

#include <algorithm>
#include <map>

#include "lint/io/files.h"

namespace podberth {

std::string tidy(const fs::path& path) {
  std::string text = path.lexically_normal().string();
  if (text.size() > 1 && text.ends_with('/')) text.pop_back();
  return text.empty() ? "." : text;
}

std::string identityOf(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path.empty() ? "." : path, error);
  // One call for a file that exists, where the other takes one for each step.
  if (const fs::path real = fs::canonical(absolute, error); !error) return real.string();
  const fs::path resolved = fs::weakly_canonical(absolute, error);
  return tidy(error ? absolute : resolved);
}

bool isWithin(const std::string& path, const std::string& folder) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder.ends_with('/') || path[folder.size()] == '/');
}

std::optional<fs::path> findUpwards(const fs::path& start, std::string_view name) {
  std::error_code error;
  for (fs::path folder = identityOf(start);; folder = folder.parent_path()) {
    if (fs::exists(folder / name, error)) return folder;
    if (folder == folder.parent_path()) return std::nullopt;
  }
}

std::string repositoryOf(const fs::path& path) { return findUpwards(path, ".git").value_or("").string(); }

std::vector<std::string> namesIn(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    names.push_back(entry->path().filename().string());
  std::ranges::sort(names);
  return names;
}

bool isFile(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool isFolder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

std::string repositoryPath(std::string_view file) {
  if (file == kStandardInputName) return "stdin";
  thread_local std::map<std::string, std::string, std::less<>> known;
  if (const auto found = known.find(file); found != known.end()) return found->second;
  // The folder is resolved, but not the file: a link in the repository is reported under its own name.
  const fs::path folder = identityOf(fs::path(file).parent_path());
  const fs::path root = findUpwards(folder, ".git").value_or(identityOf("."));
  return known[std::string(file)] = tidy((folder / fs::path(file).filename()).lexically_relative(root));
}

}  // namespace podberth
