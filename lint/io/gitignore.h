#pragma once

#include <string>
#include <vector>

#include "lint/io/paths.h"
#include "rules/model/primitives/pattern.h"

namespace podberth {

// The ignore rules in force in one folder. Paths are identities.
class GitIgnore {
 public:
  // The rules of every folder from the top of the repository down to the parent of `folder`.
  // Flux keeps rules of the same form under another `name`.
  static GitIgnore above(const fs::path& folder, const char* name = ".gitignore");
  GitIgnore entering(const fs::path& folder) const;
  bool ignores(const std::string& path, bool isFolder) const;

 private:
  struct Line {
    std::string folder;
    Pattern pattern;
    bool negated;
    bool foldersOnly;
  };
  void read(const fs::path& file, const fs::path& folder);

  const char* name_ = ".gitignore";
  std::vector<std::shared_ptr<const Line>> lines_;
};

}  // namespace podberth
