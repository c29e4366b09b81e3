#include "lint/io/gitignore.h"

#include "lint/io/files.h"
#include "lint/io/terminal.h"

namespace podberth {

GitIgnore GitIgnore::above(const fs::path& folder, const char* name) {
  GitIgnore rules;
  rules.name_ = name;
  const auto top = findUpwards(folder, ".git");
  if (!top) return rules;
  if (std::string_view(name) == ".gitignore") rules.read(*top / ".git" / "info" / "exclude", *top);
  fs::path at = *top;
  for (const fs::path& step : folder.lexically_relative(*top)) {
    if (step == ".") break;
    rules.read(at / name, at);
    at /= step;
  }
  return rules;
}

GitIgnore GitIgnore::entering(const fs::path& folder) const {
  GitIgnore rules = *this;
  rules.read(folder / name_, folder);
  return rules;
}

void GitIgnore::read(const fs::path& file, const fs::path& folder) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return;
  try {
    const SourcePtr source = readFile(file.string());
    for (std::string_view line : split(source->text, '\n')) {
      while (line.ends_with('\r') || (line.ends_with(' ') && !line.ends_with("\\ "))) line.remove_suffix(1);
      const bool negated = line.starts_with('!');
      const bool foldersOnly = line.ends_with('/');
      if (line.starts_with('#') || line.size() <= std::size_t{negated} + std::size_t{foldersOnly}) continue;
      line = line.substr(negated ? 1 : 0, line.size() - std::size_t{negated} - std::size_t{foldersOnly});
      try {
        lines_.push_back(
            std::make_shared<const Line>(Line{folder.string(), Pattern::fromGlob(line), negated, foldersOnly}));
      } catch (const std::invalid_argument&) {
        continue;  // to git too, a malformed pattern matches nothing
      }
    }
  } catch (const InputError& unreadable) {
    tell(unreadable.oneLine() + "; nothing is ignored on its account");
  }
}

bool GitIgnore::ignores(const std::string& path, bool isFolder) const {
  for (std::size_t i = lines_.size(); i-- > 0;) {
    const Line& line = *lines_[i];
    if ((line.foldersOnly && !isFolder) || path == line.folder || !isWithin(path, line.folder)) continue;
    if (line.pattern.matches(std::string_view(path).substr(line.folder.size() + (line.folder == "/" ? 0 : 1))))
      return !line.negated;
  }
  return false;
}

}  // namespace podberth
