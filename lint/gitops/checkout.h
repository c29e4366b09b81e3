#pragma once

#include "lint/io/paths.h"
#include "lint/source/input.h"
#include "lint/source/options.h"

namespace podberth {

// The file that lists the remotes of the work tree at `top`.
fs::path gitSettingsOf(const fs::path& top);

// The repository that holds a HelmRelease or the like, outside which nothing that it names is read.
class Checkout {
 public:
  // With no .git above the file, it is the working directory, or else the folder that was named.
  Checkout(const std::string& file, const InputOptions& options);

  // Whether the URL is known to name another repository than this one.
  bool isAnother(std::string_view url) const;
  // A path from the top of the repository, as the user would name it. Empty if it is not there, or leads outside.
  std::optional<std::string> find(std::string_view path) const;
  // The folder from which such a path starts.
  std::string rootFor(std::string_view path) const;
  // As find(), for a path from a folder that has been found.
  std::optional<std::string> findFrom(const std::string& folder, std::string_view path) const;

 private:
  std::string top_;
  Strings roots_;  // the top, then each folder down to the file's, as a repository may lie within a larger one
  Strings names_;
  bool showsAbsolute_;
};

}  // namespace podberth
