#include "lint/diff/base.h"

#include <fmt/format.h>
#include "lint/io/terminal.h"
#include "lint/source/setup.h"

namespace podberth {

namespace {

class WorkingDirectory {
 public:
  explicit WorkingDirectory(const fs::path& folder) { fs::current_path(folder); }
  ~WorkingDirectory() {
    std::error_code error;
    fs::current_path(before_, error);
  }
  WorkingDirectory(const WorkingDirectory&) = delete;
  WorkingDirectory& operator=(const WorkingDirectory&) = delete;

 private:
  fs::path before_ = fs::current_path();
};

}  // namespace

Base::Base(const std::string& name, const Options& options) : options_(options) {
  const Strings& paths = options.input.paths;
  if (isFolder(name)) {
    if (namesCommit(name))
      throw InputError({}, fmt::format("--base {} is both a folder and a commit", name),
                       fmt::format("write ./{0} for the folder, or {0}~0 for the commit", name));
    if (identityOf(name) == identityOf(paths.size() == 1 ? paths.front() : "."))
      throw InputError({}, fmt::format("--base {} is the very folder that it is to be compared with", name),
                       "give an older copy of it, or a commit");
    // The folder is an old working directory, or else an old version of the one path.
    const bool isThePath =
        paths.size() == 1 && isFolder(paths.front()) &&
        !isFolder(fs::path(name) / fs::path(identityOf(paths.front())).lexically_relative(identityOf(".")));
    const bool isOutside = paths.size() == 1 && !isWithin(identityOf(paths.front()), identityOf("."));
    isWhole_ = !isThePath && !isOutside;
    top_ = identityOf(isWhole_ ? "." : paths.front());
    copy_ = identityOf(name);
  } else {
    top_ = export_.emplace(name).top();
    copy_ = export_->copy();
    for (const std::string& path : options.allowedPaths) export_->linkBeside(identityOf(path));
  }
  for (const std::string& path : paths) {
    if (!fs::exists(inCopy(path))) tell(path + " is not in the base, so all that it holds counts as new");
  }
}

std::string Base::inCopy(const std::string& path) const {
  const std::string identity = identityOf(path);
  return isWithin(identity, top_.string()) ? tidy(copy_ / fs::path(identity).lexically_relative(top_)) : identity;
}

void Base::addIgnored(const Strings& files) const {
  if (export_) export_->addIgnored(files);
}

bool Base::sharePolicy(const std::string& file) const {
  const std::string own = inCopy(file);
  if (!export_ || own == identityOf(file) || !isFolder(fs::path(own).parent_path())) return false;
  try {
    const WorkingDirectory inside(fs::path(own).parent_path());
    const Setup unused(
        {.policy = {.config = fs::path(own).filename(), .withoutPools = true}, .allowedPaths = options_.allowedPaths});
    return false;
  } catch (const InputError&) {
    fs::remove(own);
    return fs::copy_file(file, own);
  }
}

void Base::visit(Options options, const std::function<void(const Options&)>& work) const {
  const fs::path here = isWhole_ ? inCopy(".") : identityOf(".");
  const auto moved = [&](const std::string& path) {
    return isWithin(identityOf(path), top_.string()) ? tidy(fs::path(inCopy(path)).lexically_relative(here))
                                                     : identityOf(path);
  };
  const auto isNew = [&](const std::string& path) { return !fs::exists(inCopy(path)); };
  // A setting that has no earlier version holds for both.
  const auto repoint = [&](std::string& path) { path = isNew(path) ? identityOf(path) : moved(path); };

  // A what-if is part of the change.
  options.removals = {};
  const bool hadPaths = !options.input.paths.empty();
  std::erase_if(options.input.paths, isNew);
  if (!isFolder(here) || (hadPaths && options.input.paths.empty())) return;
  std::ranges::for_each(options.input.paths, repoint);
  std::ranges::for_each(options.input.values, repoint);
  std::ranges::for_each(options.policy.poolFiles, repoint);
  if (options.policy.config) repoint(*options.policy.config);
  const WorkingDirectory inside(here);
  try {
    work(options);
  } catch (const InputError& error) {
    throw InputError({}, "in the base: " + error.oneLine());
  }
}

}  // namespace podberth
