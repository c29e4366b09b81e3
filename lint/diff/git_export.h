#pragma once

#include <string>
#include "lint/io/paths.h"
#include "lint/io/scratch.h"
#include "rules/document/text.h"

namespace podberth {

// Whether git knows a commit by this name, here.
bool namesCommit(const std::string& name);

// A copy of the repository around the working directory, as it was where HEAD branched off a ref. The repository's own
// work tree and index are left alone.
class GitExport {
 public:
  // Throws InputError.
  explicit GitExport(const std::string& ref);

  // Lets a relative path from the copy lead to this folder outside the repository, which is an identity.
  void linkBeside(const std::string& folder) const;
  // Files that git ignores are in no commit, so today's stand in for those among `wanted`.
  void addIgnored(const Strings& wanted) const;

  const fs::path& top() const { return top_; }
  const fs::path& copy() const { return copy_; }

 private:
  fs::path inScratch(const fs::path& path) const;
  void repointLink(const fs::path& link) const;
  void exportTree(const fs::path& repository, const std::string& commit, const fs::path& into) const;

  Scratch scratch_;
  fs::path top_;
  fs::path copy_;
};

}  // namespace podberth
