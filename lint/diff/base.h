#pragma once

#include "lint/diff/git_export.h"
#include "lint/source/options.h"

namespace podberth {

// The earlier version of `diff`, as a folder that stands for one of today's.
class Base {
 public:
  // `name` is a commit or a folder. Throws InputError.
  Base(const std::string& name, const Options& options);

  const fs::path& top() const { return top_; }
  const fs::path& copy() const { return copy_; }
  // Lets today's files stand in for those that git ignores.
  void addIgnored(const Strings& files) const;
  // Lets today's policy judge the base too, if that has none or one that cannot be read. Returns whether it does.
  bool sharePolicy(const std::string& file) const;
  // Calls `work` in the copy, with the options that mean the same there. It does not if the copy has none of the paths.
  void visit(Options options, const std::function<void(const Options&)>& work) const;

 private:
  std::string inCopy(const std::string& path) const;

  const Options& options_;
  std::optional<GitExport> export_;
  fs::path top_;
  fs::path copy_;
  bool isWhole_ = true;  // the working directory and the policy are in it too
};

}  // namespace podberth
