#include "lint/diff/changed_files.h"

#include <algorithm>
#include <deque>
#include <map>
#include "lint/io/files.h"
#include "lint/io/gitignore.h"

namespace podberth {

namespace {

// A link counts as its target's name, so that nothing outside is read.
std::optional<std::string> contentOf(const fs::path& path) {
  std::error_code error;
  if (fs::is_symlink(path, error)) {
    const fs::path target = fs::read_symlink(path, error);
    return (target.is_absolute() ? target.filename() : target).string();
  }
  try {
    return isFile(path) ? std::optional(readBytes(path.string())) : std::nullopt;
  } catch (const InputError& fault) {
    return fault.what() + std::to_string(fs::file_size(path, error));
  }
}

bool isRealFolder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(fs::symlink_status(path, error));
}

std::string textOf(std::optional<std::string> bytes) {
  try {
    return bytes ? std::string(makeSource("", std::move(*bytes))->text) : "";
  } catch (const InputError&) {
    return {};  // encrypted or binary
  }
}

std::int64_t ignoresIn(std::string_view text) {
  return std::ranges::count_if(split(text, '\n'), [](std::string_view line) {
    return mentions(line, "podberth") && mentions(line.substr(line.find("podberth")), "ignore");
  });
}

// A removal and an addition under the same keys are one alteration.
std::vector<ChangedLine> linesBetween(Settings before, Settings now, ChangedFile& changed) {
  const std::string& file = changed.name;
  const Settings allBefore = before;
  const Settings allNow = now;
  dropCommon(before, now);
  // Two values that swap places under like keys, as in two items of a list.
  const auto pathsAgree = [](const Setting& left, const Setting& right) { return left.path == right.path; };
  if (before.empty() && now.empty() && std::ranges::equal(allBefore, allNow, pathsAgree)) {
    for (std::size_t i = 0; i < allNow.size(); ++i) {
      if (allBefore[i] == allNow[i]) continue;
      before.push_back(allBefore[i]);
      now.push_back(allNow[i]);
    }
    changed.isReordered = true;
    // If more than placement has moved, whole items have.
    if (!std::ranges::all_of(now, [&](const Setting& one) { return mayBearOnPlacement(one, file); })) return {};
  }
  std::map<std::string, std::deque<Setting>> removed;
  for (Setting& one : before) removed[one.path].push_back(std::move(one));
  std::vector<ChangedLine> lines;
  for (const Setting& one : now) {
    ChangedLine& line = lines.emplace_back(std::nullopt, one, one.line);
    if (std::deque<Setting>& old = removed[one.path]; !old.empty()) {
      line.before = std::move(old.front());
      old.pop_front();
    }
  }
  for (const auto& [path, settings] : removed) {
    for (const Setting& one : settings)
      lines.push_back({one, std::nullopt, allNow.empty() ? 1 : std::min(one.line, allNow.back().line)});
  }
  for (ChangedLine& line : lines)
    line.mayBear =
        (line.now && mayBearOnPlacement(*line.now, file)) || (line.before && mayBearOnPlacement(*line.before, file));
  std::ranges::stable_sort(lines, {}, &ChangedLine::line);
  return lines;
}

// What leaves a deleted file for another, or enters a new one from another, has only moved.
void dropMoves(ChangedFiles& files) {
  std::multimap<std::pair<std::string, std::string>, std::pair<const ChangedFile*, ChangedLine*>> removals;
  for (ChangedFile& file : files) {
    for (ChangedLine& line : file.lines) {
      if (!line.now) removals.emplace(std::pair(line.before->path, line.before->value), std::pair(&file, &line));
    }
  }
  for (ChangedFile& file : files) {
    for (ChangedLine& line : file.lines) {
      const auto from = line.now && !line.before ? removals.find({line.now->path, line.now->value}) : removals.end();
      if (from == removals.end() ||
          (file.status != ChangedFile::Status::Added && from->second.first->status != ChangedFile::Status::Deleted))
        continue;
      line.mayBear = from->second.second->mayBear = false;
      removals.erase(from);
    }
  }
}

void compareFolders(const fs::path& before, const fs::path& now, const fs::path& relative, const GitIgnore& outer,
                    const FileVisitor& visit, ChangedFiles& files) {
  const GitIgnore rules = outer.entering(tidy(now / relative));
  std::set<std::string> names;
  for (const fs::path& folder : {before / relative, now / relative}) {
    if (isRealFolder(tidy(folder))) std::ranges::move(namesIn(folder), std::inserter(names, names.end()));
  }
  for (const std::string& name : names) {
    const fs::path old = before / relative / name;
    const fs::path own = now / relative / name;
    if (name == ".git" || name == ".terraform" || name == "node_modules" || own == before || old == now ||
        (!fs::exists(fs::symlink_status(old)) && rules.ignores(own.string(), isFolder(own))))
      continue;
    if (isRealFolder(old) || isRealFolder(own)) compareFolders(before, now, relative / name, rules, visit, files);
    auto was = contentOf(old);
    auto is = contentOf(own);
    if (is) visit(own, *is);
    if (was == is) continue;
    ChangedFile& file = files.emplace_back((relative / name).string());
    if (!was || !is) file.status = was ? ChangedFile::Status::Deleted : ChangedFile::Status::Added;
    if (!mayHoldPlacement(file.name)) continue;
    const std::string oldText = textOf(std::move(was));
    const std::string text = textOf(std::move(is));
    if (!isSeldomDeployed(file.name)) file.moreIgnores = ignoresIn(text) - ignoresIn(oldText);
    file.lines = linesBetween(outlineOf(oldText, file.name), outlineOf(text, file.name), file);
  }
}

}  // namespace

ChangedFiles changedFiles(const fs::path& before, const fs::path& now, const FileVisitor& visit) {
  ChangedFiles files;
  compareFolders(before, now, {}, GitIgnore::above(now), visit, files);
  dropMoves(files);
  return files;
}

}  // namespace podberth
