#include "lint/diff/git_export.h"

#include <fmt/format.h>
#include "lint/discovery/changes.h"
#include "lint/gitops/checkout.h"
#include "lint/io/process.h"
#include "lint/io/terminal.h"
#include "rules/document/source.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

ProcessResult git(const fs::path& repository, const Strings& arguments, const std::string& index = "") {
  Strings command{"git",
                  "-C",
                  repository.string(),
                  "-c",
                  "core.splitIndex=false",
                  "-c",
                  "core.sparseCheckout=false",
                  "-c",
                  "core.fsmonitor=false",
                  "-c",
                  "core.hooksPath=/dev/null"};
  if (!index.empty()) command.insert(command.begin(), {"env", "GIT_INDEX_FILE=" + index});
  command.insert(command.end(), arguments.begin(), arguments.end());
  auto result = runProgram(std::move(command));
  if (!result)
    throw InputError({}, "cannot read the base: git is not on PATH", "install git, or give a folder as --base");
  return std::move(*result);
}

std::string lineOf(const ProcessResult& result) { return result.succeeded ? std::string(trim(result.output)) : ""; }

std::string commitFor(const std::string& ref, const fs::path& top) {
  const bool isShallow = lineOf(git(top, {"rev-parse", "--is-shallow-repository"})) == "true";
  const char* deepen =
      "fetch the history: `git fetch --unshallow`, `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab";
  std::string commit = lineOf(git(top, {"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"}));
  if (commit.empty())
    throw InputError({},
                     fmt::format("--base {} is no folder, and no commit of this {}", inQuotes(ref),
                                 isShallow ? "shallow clone" : "repository"),
                     isShallow ? deepen : "check its spelling, or `git fetch` it");
  std::string fork = lineOf(git(top, {"merge-base", commit, "HEAD"}));
  if (!fork.empty()) return fork;
  if (isShallow)
    tell(fmt::format("this shallow clone does not show where HEAD left {}, so later changes there show in reverse; {}",
                     ref, deepen));
  return commit;
}

void copyIfAbsent(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::create_directories(to.parent_path(), error);
  fs::copy_file(from, to, fs::copy_options::skip_existing, error);
}

}  // namespace

bool namesCommit(const std::string& name) {
  const auto result = runProgram({"git", "rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  return result && result->succeeded;
}

GitExport::GitExport(const std::string& ref) {
  const ProcessResult found = git(".", {"rev-parse", "--show-toplevel"});
  if (!found.succeeded)
    throw InputError({}, fmt::format("--base {} is no folder, and git finds no repository here", inQuotes(ref)),
                     std::string(prefix(trim(found.errors), 400)));
  top_ = identityOf(lineOf(found));
  copy_ = inScratch(top_);
  exportTree(top_, commitFor(ref, top_), copy_);

  // Its remotes tell which sources are this repository.
  fs::create_directories(copy_ / ".git");
  copyIfAbsent(gitSettingsOf(top_), copy_ / ".git/config");
}

fs::path GitExport::inScratch(const fs::path& path) const {
  return tidy(identityOf(scratch_.path()) / ("base" / path.relative_path()));
}

void GitExport::linkBeside(const std::string& folder) const {
  if (isWithin(folder, top_)) return;
  if (isWithin(top_, folder)) {
    for (const std::string& name : namesIn(folder)) linkBeside(fs::path(folder) / name);
    return;
  }
  std::error_code error;
  fs::create_directories(inScratch(folder).parent_path(), error);
  fs::create_symlink(folder, inScratch(folder), error);
}

void GitExport::addIgnored(const Strings& wanted) const {
  const ProcessResult listed =
      git(top_, {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  Strings ignored;
  for (const std::string_view path : split(listed.output, '\0')) {
    if (!path.empty()) ignored.push_back(tidy(top_ / path));
  }
  if (ignored.empty()) return;
  const Changes areIgnored(ignored);
  for (const std::string& file : wanted) {
    const std::string identity = identityOf(file);
    if (isFile(identity) && isWithin(identity, top_.string()) && areIgnored.cover(identity))
      copyIfAbsent(identity, copy_ / fs::path(identity).lexically_relative(top_));
  }
}

// An absolute link into the repository would show today's file in the base.
void GitExport::repointLink(const fs::path& link) const {
  const fs::path target = fs::read_symlink(link);
  if (!target.is_absolute() || !isWithin(identityOf(target), top_.string())) return;
  fs::remove(link);
  fs::create_symlink(copy_ / fs::path(identityOf(target)).lexically_relative(top_), link);
}

void GitExport::exportTree(const fs::path& repository, const std::string& commit, const fs::path& into) const {
  const std::string index = identityOf(scratch_.path() / "index");
  fs::create_directories(into);
  fs::remove(index);
  for (const Strings& step :
       {Strings{"read-tree", commit}, Strings{"checkout-index", "--all", "--prefix=" + into.string() + "/"}}) {
    const ProcessResult result = git(repository, step, index);
    if (!result.succeeded)
      throw InputError(
          {},
          fmt::format("git cannot read {} in {}: {}", commit, repository.string(), prefix(trim(result.errors), 400)),
          "`git fetch` there");
  }
  // Each entry is "MODE COMMIT STAGE<tab>PATH".
  const ProcessResult entries = git(repository, {"ls-files", "-z", "--stage"}, index);
  for (const std::string_view entry : split(entries.output, '\0')) {
    const std::string_view path = entry.substr(entry.find('\t') + 1);
    if (entry.starts_with("120000 ") && fs::is_symlink(into / path)) repointLink(into / path);
    if (entry.starts_with("160000 ") && fs::exists(repository / path / ".git"))
      exportTree(repository / path, std::string(split(entry, ' ')[1]), into / path);
  }
}

}  // namespace podberth
