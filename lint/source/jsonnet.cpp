#include "lint/source/jsonnet.h"

#include <cctype>

#include "lint/io/complaint.h"
#include "lint/io/files.h"
#include "rules/document/parser/parse.h"
#include "rules/document/write.h"

namespace podberth {
namespace {

// Whether jsonnet would open a file of just this name.
bool isPlainPath(std::string_view name) {
  for (std::size_t length = 0; !name.empty(); name.remove_prefix(length)) {
    length = utf8Length(name);
    if (length == 0 || name.front() == '\\' || name.front() == '\0') return false;
  }
  return true;
}

// An import takes only a literal, so the text shows them all. One in a comment or a string is listed too, to be safe.
// `importstr` and `importbin` are not run, so their files are not searched in turn.
std::vector<std::pair<std::string, bool>> importsIn(const std::string& file) {
  constexpr std::string_view kImport = "import";
  constexpr std::size_t kFarthest = 4096;
  const std::string bytes = readBytes(file);
  const std::string_view text = bytes;
  std::vector<std::pair<std::string, bool>> names;  // each with whether it is code
  for (std::size_t at = text.find(kImport); at != std::string_view::npos; at = text.find(kImport, at + 1)) {
    // The end of a longer name.
    if (at > 0 && std::isalpha(static_cast<unsigned char>(text[at - 1])) != 0) continue;
    std::string_view rest = text.substr(at + kImport.size(), kFarthest);
    const bool isCut = rest.size() == kFarthest;
    const auto skipPast = [&](std::string_view end, std::size_t from) {
      const std::size_t found = rest.find(end, from);
      rest = found == std::string_view::npos ? "" : rest.substr(found + end.size());
    };
    const bool isCode = !rest.starts_with("str") && !rest.starts_with("bin");
    if (!isCode) rest.remove_prefix(3);
    while (!rest.empty()) {
      if (rest.starts_with("/*")) {
        skipPast("*/", 2);
      } else if (rest.starts_with("//") || rest.starts_with('#')) {
        skipPast("\n", 0);
      } else if (contains(std::string_view(" \t\r\n("), rest.front())) {
        rest.remove_prefix(1);
      } else {
        break;
      }
    }
    const bool isQuoted = rest.starts_with('"') || rest.starts_with('\'');
    const std::size_t close = isQuoted ? rest.find(rest.front(), 1) : std::string_view::npos;
    const std::string_view name = isQuoted ? rest.substr(1, close - 1) : "";
    if (!isPlainPath(name) || rest.starts_with('@') || rest.starts_with("|||") ||
        (isCut && (rest.size() < 3 || (isQuoted && close == std::string_view::npos)))) {
      Location where = Location::ofFile(file);
      where.line = static_cast<std::uint32_t>(countLines(text.substr(0, at)) + 1);
      throw InputError(where, "podberth cannot tell which file this imports", "write its path in plain quotes");
    }
    if (isQuoted) names.emplace_back(name, isCode);
  }
  return names;
}

}  // namespace

Strings JsonnetProgram::files(const Boundary& boundary) const {
  Strings found{file};
  Strings code{file};
  std::set<std::pair<std::string, bool>> seen;
  // Not tidied, since ".." after a link is not the folder before it.
  for (std::size_t next = 0; next < code.size(); ++next) {
    const std::string importer = code[next];
    if (!boundary.holds(importer)) continue;
    Strings folders = libraries;
    folders.push_back(fs::path(importer).parent_path().string());
    for (const auto& [name, isCode] : importsIn(importer)) {
      for (const std::string& folder : folders) {
        std::error_code error;
        const fs::path path = fs::path(folder) / name;
        if (!fs::exists(path, error) || isFolder(path) ||
            !seen.emplace(identityOf(path.parent_path()) + "/" + path.filename().string(), isCode).second)
          continue;
        found.push_back(path.string());
        if (isCode) code.push_back(path.string());
      }
    }
  }
  for (std::string& path : found) path = identityOf(tidy(path)) == identityOf(path) ? tidy(path) : path;
  return found;
}

Fingerprint JsonnetProgram::fingerprint(const Strings& files) const {
  Fingerprint key;
  key.addProgram("jsonnet");
  key.add(toJson(Value::list({Value::listOf(libraries), Value::listOf(options)})));
  for (const std::string& one : files) key.addFile(one);
  return key;
}

std::optional<ProcessResult> JsonnetProgram::run() const {
  Strings command{"jsonnet"};
  for (const std::string& library : libraries) command.insert(command.end(), {"--jpath", library});
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"--", file});
  return runProgram(std::move(command), {.isLimited = true, .isOffline = true, .inheritsVariables = false});
}

SourcePtr readJsonnet(const std::string& path, const Boundary& boundary, Strings& files) {
  const JsonnetProgram program{path};
  const Location location = Location::ofFile(path);
  const Strings own = program.files(boundary);
  for (const std::string& file : own) {
    if (!boundary.holds(file))
      throw InputError(location, file + " lies outside this repository, so it is not read", kAllowIt);
    addUnique(files, file);
  }
  const Fingerprint key = program.fingerprint(own);
  if (auto known = cachedRender(key)) return makeSource(path, std::move(*known));
  const auto result = program.run();
  if (!result) throw InputError(location, "jsonnet is not on PATH", "install jsonnet");
  if (!result->succeeded)
    throw InputError(location,
                     "jsonnet failed: " + (result->wasStopped ? result->errors : complaintOf(result->errors, own)));
  // On one line, since the lines of the output are not those of the file.
  std::string text = toJson(parseChunk(Chunk::whole(makeSource(path, result->output))));
  if (!mentions(text, "\"Secret\"")) keepRender(key, text);
  return makeSource(path, std::move(text));
}

}  // namespace podberth
