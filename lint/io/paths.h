#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace podberth {

namespace fs = std::filesystem;

// With links resolved, so that two names for one file compare equal. The file need not exist.
std::string identityOf(const fs::path& path);
// Without "./" or a trailing slash.
std::string tidy(const fs::path& path);
// Whether `path` is `folder` or lies in it. Both are identities.
bool isWithin(const std::string& path, const std::string& folder);
// The nearest folder at or above `start` that holds an entry of this name.
std::optional<fs::path> findUpwards(const fs::path& start, std::string_view name);
// The top of the git work tree that holds it. Empty if it lies in none.
std::string repositoryOf(const fs::path& path);
// The names in a folder, in order. Empty if it cannot be listed.
std::vector<std::string> namesIn(const fs::path& folder);
bool isFile(const fs::path& path);
bool isFolder(const fs::path& path);
// Relative to the git repository that holds it, as code hosts want; else relative to the working directory.
std::string repositoryPath(std::string_view file);

}  // namespace podberth
