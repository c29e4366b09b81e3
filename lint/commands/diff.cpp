#include <fmt/format.h>
#include "lint/commands/commands.h"
#include "lint/diff/difference.h"
#include "lint/diff/git_export.h"
#include "lint/io/files.h"
#include "lint/io/terminal.h"
#include "lint/run/baseline.h"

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

// Reads `copy` in place of `top`. With `isWhole`, the working directory and the policy are in it too.
State stateOfCopy(Options options, const Baseline& baseline, const fs::path& top, const fs::path& copy, bool isWhole) {
  const auto inCopy = [&](const std::string& path) {
    const std::string identity = identityOf(path);
    return isWithin(identity, top.string()) ? tidy(copy / fs::path(identity).lexically_relative(top)) : identity;
  };
  const fs::path here = isWhole ? inCopy(".") : identityOf(".");
  const auto moved = [&](const std::string& path) {
    return isWithin(identityOf(path), top.string()) ? tidy(fs::path(inCopy(path)).lexically_relative(here))
                                                    : identityOf(path);
  };
  const auto isNew = [&](const std::string& path) { return !fs::exists(inCopy(path)); };
  // A setting that has no earlier version holds for both.
  const auto repoint = [&](std::string& path) { path = isNew(path) ? identityOf(path) : moved(path); };

  // A what-if is part of the change.
  options.removals = {};
  for (const std::string& path : options.input.paths) {
    if (isNew(path)) tell(path + " is not in the base, so all that it holds counts as new");
  }
  const bool hadPaths = !options.input.paths.empty();
  std::erase_if(options.input.paths, isNew);
  if (!isFolder(here) || (hadPaths && options.input.paths.empty())) return {};
  std::ranges::for_each(options.input.paths, repoint);
  std::ranges::for_each(options.input.values, repoint);
  std::ranges::for_each(options.policy.poolFiles, repoint);
  if (options.policy.config) repoint(*options.policy.config);
  const WorkingDirectory inside(here);
  try {
    return readState(options, baseline);
  } catch (const InputError& error) {
    throw InputError({}, "in the base: " + error.oneLine());
  }
}

State stateOfBase(const std::string& base, const Options& options, const Baseline& baseline, const State& now) {
  const Strings& paths = options.input.paths;
  if (isFolder(base)) {
    if (namesCommit(base))
      throw InputError({}, fmt::format("--base {} is both a folder and a commit", base),
                       fmt::format("write ./{0} for the folder, or {0}~0 for the commit", base));
    if (identityOf(base) == identityOf(paths.size() == 1 ? paths.front() : "."))
      throw InputError({}, fmt::format("--base {} is the very folder that it is to be compared with", base),
                       "give an older copy of it, or a commit");
    // The folder is an old working directory, or else an old version of the one path.
    const bool isThePath =
        paths.size() == 1 && isFolder(paths.front()) &&
        !isFolder(fs::path(base) / fs::path(identityOf(paths.front())).lexically_relative(identityOf(".")));
    const bool isOutside = paths.size() == 1 && !isWithin(identityOf(paths.front()), identityOf("."));
    return stateOfCopy(options, baseline, identityOf(isThePath || isOutside ? paths.front() : "."), identityOf(base),
                       !isThePath && !isOutside);
  }
  Strings wanted = now.ownFiles;
  wanted.insert(wanted.end(), options.input.values.begin(), options.input.values.end());
  const GitExport old(base, wanted);
  return stateOfCopy(options, baseline, old.top(), old.copy(), true);
}

}  // namespace

Exit runDiff(const Options& options, const DiffOptions& own) {
  if (contains(options.input.paths, "-") || options.input.reportsOnCluster())
    throw InputError({}, "diff compares files, so it needs the paths of some", "name a folder, such as `.`");
  const Baseline baseline = own.gate.baseline.empty() ? Baseline() : Baseline::read(readFile(own.gate.baseline));
  const State now = readState(options, baseline);
  const State before = stateOfBase(own.base, options, baseline, now);
  if (before.summary.objects == 0 && now.summary.unreadable == 0 && reportTrouble(now.summary, options.input))
    return Exit::Trouble;

  const Difference difference(before, now);
  const Terminal out(stdout, options.output.colour);
  if (options.output.format == "text") writeDifferenceText(difference, options.output.verbose, out);
  if (options.output.format == "markdown") writeDifferenceMarkdown(difference, out);
  if (options.output.format == "json") writeDifferenceJson(difference, out);
  if (now.summary.unreadable > 0) {
    tell("some input cannot be read, so this leaves out its pods; `podberth lint` says which, and why");
    return Exit::Trouble;
  }
  const auto fails = [&](const Difference::Change& one) { return one.now->severity >= own.gate.failing(); };
  return std::ranges::any_of(difference.newFindings, fails) ? Exit::Faults : Exit::Clean;
}

}  // namespace podberth
